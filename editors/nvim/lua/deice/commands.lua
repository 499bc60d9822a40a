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

---@param client vim.lsp.Client
---@param name string
local function set_configuration(client, name)
  -- The server takes its settings at the top level too.
  local settings = client.settings.deice or client.settings
  client.settings = { deice = vim.tbl_extend('force', settings, { configuration = name }) }
  client:notify('workspace/didChangeConfiguration', { settings = client.settings })
end

---@type table<string, { run: fun(client: vim.lsp.Client, argument: string), complete?: fun(start: string): string[] }>
local subcommands = {}

subcommands.configuration = {
  complete = configurations,
  run = function(client, name)
    local names = configurations()
    if vim.list_contains(names, name) then
      set_configuration(client, name)
    elseif name ~= '' then
      complain(('this buffer has no configuration `%s`; choose from: %s'):format(name, table.concat(names, ', ')))
    else
      vim.ui.select(names, { prompt = 'The configuration to check' }, function(picked)
        if picked then
          set_configuration(client, picked)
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

subcommands.triage = {
  run = function(client)
    execute(client, 'deice.triage', vim.uri_from_bufnr(0))
  end,
}

subcommands.cancel = {
  run = function(client)
    execute(client, 'deice.cancelTriage')
  end,
}

subcommands.log = {
  complete = function(start)
    return vim.tbl_map(vim.fn.fnameescape, vim.fn.getcompletion(start, 'file'))
  end,
  run = function(client, file)
    local path = file == '' and vim.api.nvim_buf_get_name(0) or vim.fs.abspath(vim.fn.expandcmd(file))
    if file == '' and (path == '' or vim.lsp.buf_is_attached(0, client.id)) then
      return complain('name the log: :Deice log FILE')
    end
    execute(client, 'deice.loadLog', vim.uri_from_fname(path))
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
