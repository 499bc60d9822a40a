local deice = require('deice')
local health = vim.health

local M = {}

local VERSION_TIMEOUT_MS = 10000

local function check_program()
  local cmd = vim.lsp.config.deice.cmd
  if type(cmd) ~= 'table' then
    return health.info('`cmd` is a function, so the program cannot be tried')
  end
  if vim.fn.executable(cmd[1]) == 0 then
    return health.error(('`%s` was not found'):format(cmd[1]), {
      "Run `cargo install --locked --path server` in deice's checkout, and put Cargo's bin folder on PATH.",
      "Or name the program: vim.lsp.config('deice', { cmd = { '/path/to/deice', 'server' } })",
    })
  end
  local result = vim.system({ cmd[1], '--version' }, { text = true }):wait(VERSION_TIMEOUT_MS)
  if result.code == 0 then
    health.ok(('%s (%s)'):format(vim.trim(result.stdout), vim.fn.exepath(cmd[1])))
  else
    health.error(('`%s --version` failed: %s'):format(cmd[1], vim.trim(result.stderr)), 'Install deice again.')
  end
end

---@param buffer integer
local function check_buffer(buffer)
  local status = deice.status(buffer)
  local name = vim.fn.fnamemodify(vim.api.nvim_buf_get_name(buffer), ':~:.')
  if not status then
    health.info(name .. ': the first check is still running')
  elseif status.problem then
    health.error(('%s: %s'):format(name, status.problem))
  elseif not status.checked then
    health.info(name .. ': not checked, since it is no CUDA file and none includes it')
  elseif not status.cuda then
    health.warn(name .. ': the CUDA release is unknown', 'Set `cuda` in deice.toml, or run :Deice release.')
  elseif status.overrides then
    health.warn(('%s: %s'):format(name, table.concat(status.overrides, ' ')))
  else
    local origins = ('release from %s; flags from %s'):format(status.cudaOrigin, status.flagsOrigin or 'nowhere')
    health.ok(('%s: %s (%s)'):format(name, deice.statusline(buffer), origins))
  end
end

function M.check()
  health.start('Set-up')
  if not vim.lsp.is_enabled then
    return health.error('deice needs Neovim 0.11.2 or later')
  end
  check_program()
  if vim.lsp.is_enabled('deice') then
    health.ok('enabled')
  else
    health.warn('not enabled', "Add vim.lsp.enable('deice') to your init.lua.")
  end

  health.start('Buffers')
  local client = deice.client()
  if not client then
    return health.info('the server is not running; it starts with the first CUDA buffer')
  end
  for buffer in vim.spairs(client.attached_buffers) do
    check_buffer(buffer)
  end
end

return M
