-- The :Deice command.

local deice = require('deice')

local M = {}

--- No build has it, so it leaves every file all of its own. An empty value would give way to deice.toml.
local ALL = 'all'

local function complain(message)
  vim.notify('deice: ' .. message, vim.log.levels.ERROR)
end

local function configurations()
  return { ALL, unpack((deice.status() or {}).configurations or {}) }
end

--- The server takes its settings at the top level too.
---@param client vim.lsp.Client
local function settings_of(client)
  return client.settings.deice or client.settings
end

---@param client vim.lsp.Client
---@param changes table
local function set(client, changes)
  client.settings = { deice = vim.tbl_extend('force', settings_of(client), changes) }
  client:notify('workspace/didChangeConfiguration', { settings = client.settings })
end

--- One server has all projects, so the choice is for this buffer's build alone.
---@param client vim.lsp.Client
---@param folder string
---@param name string
local function set_configuration(client, folder, name)
  set(client, { configurations = vim.tbl_extend('force', settings_of(client).configurations or {}, { [folder] = name }) })
end

--- Lets the user choose from a list of the server's.
---@param client vim.lsp.Client
local function pick(client, method, options, on_choice)
  client:request(method, nil, function(error, items)
    if error then
      complain(error.message)
    elseif #items == 0 then
      complain(options.if_none)
    else
      vim.ui.select(items, options, function(picked)
        if picked then
          on_choice(picked)
        end
      end)
    end
  end)
end

--- A release that was picked for lack of a compiler gives way once there is one.
---@param client vim.lsp.Client
local function set_compiler(client, nvcc)
  set(client, { nvcc = nvcc, fallback_cuda = '' })
end

---@param client vim.lsp.Client
---@param on_picked? fun()
local function pick_toolkit(client, on_picked)
  local options = {
    prompt = 'The toolkit whose nvcc compiles for a triage',
    if_none = 'no toolkit was found; name one with :Deice toolkit PATH',
    format_item = function(toolkit)
      return ('CUDA %s (%s)'):format(toolkit.cuda, toolkit.nvcc)
    end,
  }
  pick(client, 'deice/toolkits', options, function(toolkit)
    set_compiler(client, toolkit.nvcc)
    if on_picked then
      on_picked()
    end
  end)
end

local function complete_file(start)
  return vim.tbl_map(vim.fn.fnameescape, vim.fn.getcompletion(start, 'file'))
end

---@type table<string, { run: fun(client: vim.lsp.Client, argument: string), complete?: fun(start: string): string[] }>
local subcommands = {}

subcommands.configuration = {
  complete = configurations,
  run = function(client, name)
    local names, folder = configurations(), (deice.status() or {}).buildFolder
    if not folder then
      complain("this buffer's build has no configurations")
    elseif vim.list_contains(names, name) then
      set_configuration(client, folder, name)
    elseif name ~= '' then
      complain(('this buffer has no configuration `%s`; choose from: %s'):format(name, table.concat(names, ', ')))
    else
      vim.ui.select(names, { prompt = 'The configuration to check' }, function(picked)
        if picked then
          set_configuration(client, folder, picked)
        end
      end)
    end
  end,
}

--- The server shows each command's result itself.
---@param client vim.lsp.Client
local function execute(client, command, ...)
  client:request('workspace/executeCommand', { command = command, arguments = { ... } }, function(error)
    if error then
      complain(error.message)
    end
  end)
end

subcommands.release = {
  run = function(client, release)
    local status = deice.status()
    local function store(picked)
      set(client, { fallback_cuda = picked })
    end
    if status and status.checked and not status.cudaIsAssumed then
      complain(("this buffer's release comes from %s; change it there"):format(status.cudaOrigin))
    elseif release ~= '' then
      store(release)
    else
      pick(client, 'deice/releases', { prompt = 'The release for files whose project names none' }, store)
    end
  end,
}

subcommands.toolkit = {
  complete = complete_file,
  run = function(client, nvcc)
    if nvcc == '' then
      pick_toolkit(client)
    else
      set_compiler(client, vim.fs.abspath(vim.fn.expandcmd(nvcc)))
    end
  end,
}

--- For each client, how many triages have had no reply. A server that stops may give none.
---@type table<integer, integer>
local unanswered = {}

---@param client vim.lsp.Client
---@param command 'deice.triage'|'deice.confirm'
---@param uri string
function M.compile(client, command, uri)
  unanswered[client.id] = (unanswered[client.id] or 0) + 1
  client:request('workspace/executeCommand', { command = command, arguments = { uri } }, function(error)
    if client:is_stopped() then
      return
    end
    unanswered[client.id] = unanswered[client.id] - 1
    if error then
      complain(error.message)
    end
    if error and type(error.data) == 'table' and error.data.needsCompiler then
      pick_toolkit(client, function()
        M.compile(client, command, uri)
      end)
    end
  end)
end

---@param client_id integer
function M.on_exit(client_id)
  if (unanswered[client_id] or 0) > 0 then
    vim.notify('deice: the triage ended, since the server was stopped. Run it again.')
  end
  unanswered[client_id] = nil
end

subcommands.triage = {
  run = function(client)
    M.compile(client, 'deice.triage', vim.uri_from_bufnr(0))
  end,
}

subcommands.confirm = {
  run = function(client)
    M.compile(client, 'deice.confirm', vim.uri_from_bufnr(0))
  end,
}

subcommands.cancel = {
  run = function(client)
    execute(client, 'deice.cancelTriage')
  end,
}

subcommands.log = {
  complete = complete_file,
  run = function(client, file)
    local path = file == '' and vim.api.nvim_buf_get_name(0) or vim.fs.abspath(vim.fn.expandcmd(file))
    if file == '' and (path == '' or vim.lsp.buf_is_attached(0, client.id)) then
      return complain('name the log: :Deice log FILE')
    end
    execute(client, 'deice.loadLog', vim.uri_from_fname(path))
  end,
}

--- The server finds the build's record, and shows its failures.
subcommands.build = {
  complete = function(start)
    return { '--recover', unpack(vim.fn.getcompletion(start, 'shellcmd')) }
  end,
  run = function(client, argument)
    local command, recovers = argument:gsub('^%-%-recover%s*', '')
    local words = { type(client.config.cmd) == 'table' and client.config.cmd[1] or 'deice', 'build' }
    vim.list_extend(words, recovers > 0 and { '--recover' } or {})
    vim.list_extend(words, { '--', vim.o.shell, unpack(vim.split(vim.o.shellcmdflag, ' ')) })
    table.insert(words, command ~= '' and command or vim.fn.expandcmd((vim.o.makeprg:gsub('%$%*', ''))))
    vim.cmd('botright 12new')
    vim.fn.jobstart(words, { term = true })
    -- The terminal follows the output only while its cursor is at the end.
    vim.cmd('normal! G')
    vim.cmd.wincmd('p')
  end,
}

subcommands.clear = {
  run = function(client)
    execute(client, 'deice.clear')
  end,
}

local function names()
  return vim.fn.sort(vim.tbl_keys(subcommands))
end

local function run(command)
  local name, argument = command.args:match('^(%S*)%s*(.-)%s*$')
  local client = deice.client()
  if not subcommands[name] then
    complain('choose from: ' .. table.concat(names(), ', '))
  elseif not client then
    complain('the server is not running; open a CUDA file first, or see :checkhealth deice')
  else
    subcommands[name].run(client, argument)
  end
end

local function complete(start, line)
  local name = line:match('^%s*%S+%s+(%S+)%s')
  local list = name and (subcommands[name] or {}).complete or (not name and names)
  return vim.tbl_filter(function(word)
    return vim.startswith(word, start)
  end, list and list(start) or {})
end

function M.define()
  vim.api.nvim_create_user_command('Deice', run, { nargs = '*', complete = complete, desc = "deice's commands" })
end

return M
