-- Runs the plug-in in real Neovim, on a copy of test-workspace:
--   nvim --clean --headless -l editors/nvim/test/e2e.lua PATH/TO/deice PATH/TO/nvcc

local PATIENCE_MS = 60000

local plugin = vim.fs.dirname(vim.fs.dirname(vim.fs.abspath(arg[0])))
local binary = vim.fs.abspath(assert(arg[1], 'give the path of the deice binary'))
local nvcc = vim.fs.abspath(assert(arg[2], 'give the path of the nvcc of CUDA 13.5'))
local project = vim.fn.tempname() .. ' café [1]'
assert(vim.system({ 'cp', '-R', plugin .. '/../../test-workspace', project }):wait().code == 0)
assert(vim.system({ 'cp', '-R', plugin .. '/../fixtures/.', project }):wait().code == 0)

vim.env.XDG_CACHE_HOME = vim.fn.tempname()
vim.env.XDG_DATA_HOME = vim.fn.tempname()
vim.env.TMPDIR = vim.fn.tempname()
-- A toolkit that can be found, but is nobody's default.
vim.env.CUDA_PATH_V13_5 = vim.fs.dirname(vim.fs.dirname(nvcc))
vim.fn.mkdir(vim.env.TMPDIR)
vim.o.swapfile = false
vim.opt.runtimepath:prepend(plugin)

local function test(name, body)
  body()
  io.stdout:write('ok - ', name, '\n')
end

local function wait_for(what, condition)
  assert(vim.wait(PATIENCE_MS, condition, 10), 'timed out waiting for ' .. what)
end

local function wait_for_scheduled()
  local has_run = false
  vim.schedule(function()
    has_run = true
  end)
  wait_for('what was scheduled', function()
    return has_run
  end)
end

local function assert_contains(text, part)
  assert(text:find(part, 1, true), ('`%s` is not in:\n%s'):format(part, text))
end

local function edit(name)
  vim.cmd.edit(vim.fn.fnameescape(project .. '/' .. name))
  -- Until then its diagnostics are those of the unopened file, and no action can be asked for.
  if vim.bo.filetype == 'cuda' then
    wait_for('the first check of ' .. name, require('deice').status)
  end
  return vim.api.nvim_get_current_buf()
end

local function on_disk(name)
  return table.concat(vim.fn.readfile(project .. '/' .. name), '\n')
end

local function find(buffer, rule)
  return vim.iter(vim.diagnostic.get(buffer)):find(function(diagnostic)
    return diagnostic.code == rule
  end)
end

local function wait_for_finding(buffer, rule)
  wait_for(rule, function()
    return find(buffer, rule) ~= nil
  end)
  return find(buffer, rule)
end

local function wait_until_gone(buffer, rule)
  wait_for(rule .. ' to go', function()
    return find(buffer, rule) == nil
  end)
end

local function act(title)
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return vim.startswith(action.title, title)
    end,
  })
end

local function fix(rule, title)
  local buffer = vim.api.nvim_get_current_buf()
  local finding = wait_for_finding(buffer, rule)
  vim.api.nvim_win_set_cursor(0, { finding.lnum + 1, finding.col })
  act(title)
  wait_until_gone(buffer, rule)
  vim.cmd('silent wall')
end

local function health_report()
  vim.cmd('silent checkhealth deice')
  wait_for('the health report', function()
    return vim.bo.filetype == 'checkhealth'
  end)
  local report = table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, false), '\n')
  vim.cmd.bwipeout()
  return report
end

local progress = {}
vim.api.nvim_create_autocmd('LspProgress', {
  callback = function(event)
    local step = event.data.params.value
    table.insert(progress, ('%s %s: %s'):format(step.kind, step.title, step.message))
  end,
})

local changed = {}
vim.api.nvim_create_autocmd('LspNotify', {
  callback = function(event)
    if event.data.method == 'textDocument/didChange' then
      changed[vim.uri_to_bufnr(event.data.params.textDocument.uri)] = true
    end
  end,
})

local function wait_for_progress(start)
  wait_for(start, function()
    return vim.iter(progress):any(function(step)
      return vim.startswith(step, start)
    end)
  end)
end

local messages = {}
vim.notify = function(message)
  table.insert(messages, message)
end
vim.lsp.handlers['window/showMessage'] = function(_, params)
  table.insert(messages, params.message)
end

--- Takes it and all before it.
local function wait_for_message(part)
  local message
  wait_for('the message ' .. part, function()
    repeat
      message = table.remove(messages, 1)
    until not message or message:find(part, 1, true)
    return message ~= nil
  end)
  return message
end

local function wait_for_statusline(text)
  wait_for('the status ' .. text, function()
    return require('deice').statusline() == text
  end)
end

local function configure(changes)
  local client = require('deice').client()
  client.settings = vim.tbl_deep_extend('force', client.settings, { deice = changes })
  client:notify('workspace/didChangeConfiguration', { settings = client.settings })
end

test('checkhealth names what is missing', function()
  local path = vim.env.PATH
  vim.env.PATH = project
  local report = health_report()
  assert_contains(report, '`deice` was not found')
  assert_contains(report, 'not enabled')
  vim.env.PATH = vim.fs.dirname(binary) .. ':' .. path
end)

vim.lsp.config('deice', { settings = { deice = { nvcc = nvcc, triage_attempts = 1 } } })
vim.lsp.enable('deice')

test('a C++ buffer alone starts no server', function()
  edit('point-cloud/include/status.h')
  wait_for_scheduled()
  assert(#vim.lsp.get_clients({ _uninitialized = true }) == 0)
end)

test('an unsaved edit to a header that was opened first rechecks its user', function()
  local header, rule = vim.api.nvim_get_current_buf(), 'return-in-statement-expression-in-try'
  local source = edit('point-cloud/src/pipeline.cu')
  wait_for_finding(source, rule)
  local lines = vim.api.nvim_buf_get_lines(header, 0, -1, false)
  vim.api.nvim_buf_set_lines(header, 0, -1, false, { '#define TRY(call) (call)' })
  wait_until_gone(source, rule)
  vim.api.nvim_buf_set_lines(header, 0, -1, false, lines)
  fix(rule, 'Wrap the block in a lambda')
  assert_contains(on_disk('point-cloud/src/pipeline.cu'), '[&]()')
end)

test('files that are not open are checked, and followed on disk', function()
  local function unopened(name)
    return vim.fn.bufadd(project .. '/point-cloud/' .. name)
  end
  wait_for_finding(unopened('src/voxel_filter.cu'), 'asm-named-operand')
  vim.fn.writefile(vim.fn.readfile(project .. '/crash/reverse.cu'), project .. '/point-cloud/new.cu')
  wait_for_finding(unopened('new.cu'), 'asm-named-operand')
  vim.fn.delete(project .. '/point-cloud/new.cu')
  wait_until_gone(unopened('new.cu'), 'asm-named-operand')
  assert_contains(table.concat(progress, '\n'), 'Checking CUDA files')
end)

test('a quick-fix lands after an emoji', function()
  local buffer = edit('point-cloud/src/voxel_filter.cu')
  local row = wait_for_finding(buffer, 'asm-named-operand').lnum
  vim.api.nvim_buf_set_text(buffer, row, 2, row, 2, { '/* 🧊 */ ' })
  wait_for('the finding to move', function()
    return find(buffer, 'asm-named-operand').col == #'  /* 🧊 */ '
  end)
  fix('asm-named-operand', 'Number the asm operands')
  assert_contains(on_disk('point-cloud/src/voxel_filter.cu'), '/* 🧊 */ asm("mov.u32 %0, ')
end)

test('a quick-fix at an #include edits the header', function()
  fix('ten-auto-parameters', 'Name the template parameters')
  assert_contains(on_disk('point-cloud/include/geometry.cuh'), 'template <')
end)

test('a quick-fix through a link keeps UTF-16 and CRLF', function()
  local function saved(text)
    return '\xff\xfe' .. text:gsub('\n', '\r\n'):gsub('.', '%0\0')
  end
  local target, text = project .. '/point-cloud/wide.txt', on_disk('crash/reverse.cu') .. '\n'
  vim.fn.writefile(saved(text), target)
  assert(vim.uv.fs_symlink(target, project .. '/point-cloud/wide.cu'))
  edit('point-cloud/wide.cu')
  fix('asm-named-operand', 'Number the asm operands')
  assert(vim.fn.readblob(target) == saved(text:gsub('%%%[%a+%], %%%[%a+%]', '%%0, %%1')))
end)

test('a buffer without a name is checked once it has one', function()
  vim.cmd.enew()
  vim.api.nvim_buf_set_lines(0, 0, -1, false, vim.fn.readfile(project .. '/crash/reverse.cu'))
  vim.bo.filetype = 'cuda'
  wait_for_scheduled()
  assert(#vim.lsp.get_clients({ bufnr = 0 }) == 0)
  vim.cmd('silent write ' .. vim.fn.fnameescape(project .. '/point-cloud/named.cu'))
  wait_for('the first check', require('deice').status)
  fix('asm-named-operand', 'Number the asm operands')
  assert_contains(on_disk('point-cloud/named.cu'), 'brev.b32 %0, %1;')
end)

test('a change to deice.toml is noticed', function()
  local buffer = edit('heat-solver/relax.cu')
  wait_for_finding(buffer, 'shared-goto-label')
  vim.fn.writefile({ 'cuda = "6.5"' }, project .. '/heat-solver/deice.toml')
  wait_until_gone(buffer, 'shared-goto-label')
  vim.fn.delete(project .. '/heat-solver/deice.toml')
  fix('shared-goto-label', 'Split label')
  assert_contains(on_disk('heat-solver/relax.cu'), 'goto step_1;')
end)

test('the status line and checkhealth give the targets of each buffer', function()
  assert(require('deice').statusline() == 'CUDA 6.0 sm_35', require('deice').statusline())
  local report = health_report()
  assert_contains(report, 'relax.cu: CUDA 6.0 sm_35 (release from ')
  assert_contains(report, 'pipeline.cu: CUDA 12.8 sm_80 (release from ')
  assert(not report:find('ERROR') and not report:find('WARNING'), report)
  assert(#vim.lsp.get_clients() == 1)
end)

test(':Deice configuration picks one', function()
  local buffer = edit('debug-only/settle.cu')
  assert_contains(wait_for_finding(buffer, 'shared-goto-label').message, 'Debug')
  assert(vim.deep_equal(vim.fn.getcompletion('Deice configuration Rele', 'cmdline'), { 'Release' }))
  vim.cmd('Deice configuration Release')
  wait_until_gone(buffer, 'shared-goto-label')
  assert(require('deice').statusline() == 'CUDA 6.0 sm_35 (Release)', require('deice').statusline())
  vim.cmd('Deice configuration all')
  wait_for_finding(buffer, 'shared-goto-label')

  -- Another project's choice leaves this one alone.
  assert(vim.system({ 'cp', '-R', project .. '/debug-only', project .. '/debug-too' }):wait().code == 0)
  edit('debug-too/settle.cu')
  vim.cmd('Deice configuration Release')
  wait_for_statusline('CUDA 6.0 sm_35 (Release)')
  edit('debug-only/settle.cu')
  assert(require('deice').statusline() == 'CUDA 6.0 sm_35', require('deice').statusline())
  wait_for_finding(buffer, 'shared-goto-label')
end)

test('a build file is followed', function()
  local buffer, build = vim.api.nvim_get_current_buf(), on_disk('debug-only/CMakeLists.txt')
  vim.fn.writefile(vim.split(build:gsub(' %-G', ''), '\n'), project .. '/debug-only/CMakeLists.txt')
  wait_until_gone(buffer, 'shared-goto-label')
  vim.fn.writefile(vim.split(build, '\n'), project .. '/debug-only/CMakeLists.txt')
  wait_for_finding(buffer, 'shared-goto-label')
end)

test('a flag fix edits the unsaved build file, and the finding goes once that is saved', function()
  local build = edit('debug-only/CMakeLists.txt')
  wait_for('the build file to attach', require('deice').status)
  vim.api.nvim_buf_set_lines(build, 0, 0, false, { '# Not saved yet.', '' })
  -- Neovim holds a change back for a moment, in which no user gets to another buffer.
  wait_for('the change to be sent', function()
    return changed[build]
  end)
  local buffer, tick = edit('debug-only/settle.cu'), vim.b[build].changedtick
  vim.api.nvim_win_set_cursor(0, { wait_for_finding(buffer, 'shared-goto-label').lnum + 1, 14 })
  act('Build without `-G` (edits CMakeLists.txt')
  wait_for('the edit', function()
    return vim.b[build].changedtick > tick
  end)
  vim.cmd('silent wall')
  wait_until_gone(buffer, 'shared-goto-label')
  assert_contains(on_disk('debug-only/CMakeLists.txt'), '# Not saved yet.\n\ncmake_minimum_required')
  assert_contains(on_disk('debug-only/CMakeLists.txt'), 'shared-goto-label')
end)

test(':Deice log shows a build log, and :Deice clear removes it', function()
  local buffer = edit('crash/slow.cu')
  vim.cmd('Deice log ' .. vim.fn.fnameescape(project .. '/crash/build.log'))
  local message = wait_for_finding(buffer, 'build-log').message
  assert_contains(message, 'ptxas crashed')
  assert(not message:find('`deice ') and not message:find('%-%-'), message)
  vim.cmd('Deice clear')
  wait_until_gone(buffer, 'build-log')
end)

test(':Deice cancel ends a triage and leaves no scratch folder', function()
  vim.cmd('Deice triage')
  wait_for_progress('report Triage of slow.cu: Confirming; compiler runs: 1')
  assert(#vim.fn.readdir(vim.env.TMPDIR) > 0)
  vim.cmd('Deice cancel')
  wait_for_progress('end Triage of slow.cu')
  wait_for_message('was cancelled.')
  assert(#vim.fn.readdir(vim.env.TMPDIR) == 0)
end)

test('the code action triages with nvcc, and a proven fix ends the error', function()
  local buffer = edit('crash/reverse.cu')
  act('Triage this file')
  local culprit = wait_for_finding(buffer, 'triage')
  assert(culprit.lnum == 2 and culprit.severity == vim.diagnostic.severity.ERROR, vim.inspect(culprit))
  configure({ cuda = '13.5.37' })
  wait_for_statusline('CUDA 13.5.37 sm_80')
  configure({ cuda = '' })
  wait_for_statusline('CUDA 13.5 sm_80')
  assert(find(buffer, 'triage'))
  fix('triage', 'Proven: Number the asm operands')
  assert_contains(on_disk('crash/reverse.cu'), 'brev.b32 %0, %1;')
end)

test("a triage that compiles ends a log's error, unless it used another release", function()
  local buffer = edit('flag-fix/sweep.cu')
  vim.cmd('Deice log ' .. vim.fn.fnameescape(project .. '/flag-fix/build.log'))
  vim.api.nvim_win_set_cursor(0, { wait_for_finding(buffer, 'build-log').lnum + 1, 4 })
  act('Build only for')
  wait_for_message('save Makefile')
  vim.cmd('silent wall')
  configure({ cuda = '12.8' })
  wait_for_message("overrides the project's own")
  wait_for_statusline('CUDA 12.8 sm_80 (overridden)')
  vim.cmd('Deice triage')
  assert_contains(wait_for_message('the file is checked for CUDA 12.8'), "The log's error stays")
  configure({ cuda = '' })
  vim.cmd('Deice triage')
  wait_until_gone(buffer, 'build-log')
end)

test(':Deice build shows a crash of the real build, until the file compiles', function()
  vim.fn.mkdir(project .. '/built')
  vim.fn.writefile({}, project .. '/built/deice.toml')
  vim.fn.writefile({ '__global__ void k(int* v) { asm("mov.b32 %[o], 1;" : [o] "=r"(*v)); }' }, project .. '/built/k.cu')
  vim.fn.writefile({ 'k.o: k.cu', '\tnvcc -c k.cu' }, project .. '/built/Makefile')
  local buffer, path, folder = edit('built/k.cu'), vim.env.PATH, vim.fn.chdir(project .. '/built')
  vim.env.PATH = vim.fs.dirname(nvcc) .. ':' .. path
  vim.cmd('Deice build')
  assert_contains(wait_for_finding(buffer, 'build').message, 'crashed')
  vim.cmd('Deice build --recover echo > k.cu && make')
  wait_until_gone(buffer, 'build')
  vim.env.PATH = path
  vim.fn.chdir(folder)
  vim.cmd.only()
end)

test('a lone file gets a fallback release, and then that of the toolkit that is picked', function()
  configure({ nvcc = '' })
  vim.fn.mkdir(project .. '/lone')
  vim.fn.writefile({ 'undeclared x;' }, project .. '/lone/lone.cu')
  edit('lone/lone.cu')
  wait_for_statusline('CUDA unknown')
  vim.cmd('Deice release 12.4')
  wait_for_statusline('CUDA 12.4')
  edit('point-cloud/src/pipeline.cu')
  assert(require('deice').statusline() == 'CUDA 12.8 sm_80', require('deice').statusline())
  edit('lone/lone.cu')
  vim.ui.select = function(items, _, on_choice)
    on_choice(items[1])
  end
  vim.cmd('Deice triage')
  wait_for_message('No nvcc was found')
  wait_for_statusline('CUDA 13.5.37')
  wait_for_message('lone.cu:1: ')
end)

test('a restart during a triage is told plainly', function()
  edit('crash/slow.cu')
  progress = {}
  vim.cmd('Deice triage')
  wait_for_progress('report Triage of slow.cu')
  vim.cmd('lsp restart deice')
  wait_for_message('the triage ended, since the server was stopped')
end)
