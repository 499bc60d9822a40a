local deice = require('deice')
local commands = require('deice.commands')

commands.define()

--- A code action gets the messages and pickers of :Deice triage.
local function compile(command, context)
  commands.compile(assert(vim.lsp.get_client_by_id(context.client_id)), command.command, command.arguments[1])
end

---@type vim.lsp.Config
return {
  cmd = { 'deice', 'server' },
  -- C and C++ buffers may be headers of CUDA files, so the server must see their unsaved text.
  filetypes = { 'cuda', 'cpp', 'c' },
  root_dir = function(buffer, attach)
    if vim.bo[buffer].filetype == 'cuda' or deice.client() then
      deice.once_named(buffer, function()
        attach(deice.root(buffer))
      end)
    end
  end,
  -- The server finds each file's deice.toml itself, and projects may share headers.
  reuse_client = function(client, config)
    return client.name == config.name and not client:is_stopped()
  end,
  on_init = function(client)
    vim.schedule(function()
      deice.attach_buffers(client)
    end)
  end,
  on_attach = function(client, buffer)
    if vim.bo[buffer].filetype == 'cuda' then
      deice.add_folder(client, deice.root(buffer))
    end
  end,
  on_exit = function(_, _, client_id)
    vim.schedule(function()
      commands.on_exit(client_id)
    end)
  end,
  commands = { ['deice.triage'] = compile, ['deice.confirm'] = compile },
  handlers = {
    ['deice/status'] = function(_, status)
      deice.set_status(status)
    end,
  },
}
