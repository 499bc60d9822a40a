local M = {}

local BUILD_FILES = { 'compile_commands.json', 'CMakeLists.txt', 'Makefile', 'setup.py', '.cproject' }
local EDITED_BUILD_FILES =
  vim.glob.to_lpeg('{CMakeLists.txt,GNUmakefile,Makefile,makefile,.cproject,*.cmake,*.mk,*.vcxproj,*.props}')

--- What a buffer is checked for. An unknown value is nil.
---@class deice.Status
---@field uri string
---@field checked boolean
---@field cuda? string
---@field cudaOrigin? string
---@field archs? string[]
---@field flagsOrigin? string
---@field problem? string
---@field configurations? string[]
---@field configuration? string
---@field buildFolder? string
---@field cudaIsAssumed? boolean
---@field overrides? string[]

---@return vim.lsp.Client?
function M.client()
  return vim.lsp.get_clients({ name = 'deice' })[1]
end

---@param buffer integer
local function has_name(buffer)
  return vim.api.nvim_buf_get_name(buffer) ~= ''
end

--- Neovim gives every buffer without a name the URI of `/`, and would show its findings and make its fixes there.
---@param buffer integer
---@param callback fun()
function M.once_named(buffer, callback)
  if has_name(buffer) then
    return callback()
  end
  -- Not local to the buffer, since `:write NAME` drops those.
  vim.api.nvim_create_autocmd({ 'BufFilePost', 'BufWritePost' }, {
    callback = function(event)
      if event.buf == buffer and has_name(buffer) then
        callback()
        return true
      end
    end,
  })
end

--- C and C++ buffers that were opened before the first CUDA one had no server to attach to.
--- Build files are attached as well: a flag fix edits them, so it must know their unsaved text.
---@param client vim.lsp.Client
function M.attach_buffers(client)
  local function attach_if_wanted(buffer)
    local is_file = vim.api.nvim_buf_is_loaded(buffer) and vim.bo[buffer].buftype == '' and has_name(buffer)
    local is_build = EDITED_BUILD_FILES:match(vim.fs.basename(vim.api.nvim_buf_get_name(buffer)))
    if is_file and (is_build or vim.list_contains(client.config.filetypes or {}, vim.bo[buffer].filetype)) then
      vim.lsp.buf_attach_client(buffer, client.id)
    end
  end
  vim.iter(vim.api.nvim_list_bufs()):each(attach_if_wanted)
  vim.api.nvim_create_autocmd('BufReadPost', {
    group = vim.api.nvim_create_augroup('deice', {}),
    callback = function(event)
      -- Later, when the buffer has its file type.
      vim.schedule(function()
        if not client:is_stopped() and vim.api.nvim_buf_is_valid(event.buf) then
          attach_if_wanted(event.buf)
        end
      end)
    end,
  })
end

--- One server has all projects, and Neovim tells a reused server of no new folder.
---@param client vim.lsp.Client
---@param root string
function M.add_folder(client, root)
  local folder = { uri = vim.uri_from_fname(root), name = root }
  client.workspace_folders = client.workspace_folders or {}
  for _, known in ipairs(client.workspace_folders) do
    if known.uri == folder.uri then
      return
    end
  end
  table.insert(client.workspace_folders, folder)
  client:notify('workspace/didChangeWorkspaceFolders', { event = { added = { folder }, removed = {} } })
end

--- The repository or the folder with a deice.toml; else the outermost folder with a build file in it.
---@param buffer integer
---@return string
function M.root(buffer)
  local marked = vim.fs.root(buffer, { '.git', 'deice.toml' })
  if marked then
    return marked
  end
  local file, cwd = vim.api.nvim_buf_get_name(buffer), vim.fn.getcwd()
  local function has_build(folder)
    return folder ~= vim.uv.os_homedir()
      and vim.iter(BUILD_FILES):any(function(name)
        return vim.uv.fs_stat(vim.fs.joinpath(folder, name)) ~= nil
      end)
  end
  local built = vim.iter(vim.fs.parents(file)):filter(has_build):last()
  return built or (vim.fs.relpath(cwd, file) and cwd) or vim.fs.dirname(file)
end

---@param status deice.Status
function M.set_status(status)
  for key, value in pairs(status) do
    if value == vim.NIL then
      status[key] = nil
    end
  end
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if vim.uri_from_bufnr(buffer) == status.uri then
      vim.b[buffer].deice_status = status
    end
  end
  vim.cmd.redrawstatus()
end

---@param buffer? integer The current one by default.
---@return deice.Status?
function M.status(buffer)
  buffer = buffer or vim.api.nvim_get_current_buf()
  return vim.lsp.get_clients({ name = 'deice', bufnr = buffer })[1] and vim.b[buffer].deice_status
end

--- Such as `CUDA 12.8 sm_80`; empty for a buffer that is not checked.
---@param buffer? integer
---@return string
function M.statusline(buffer)
  local status = M.status(buffer)
  if status and status.problem then
    return 'deice: settings mistake'
  elseif status and status.checked then
    local targets = table.concat({ 'CUDA', status.cuda or 'unknown', unpack(status.archs or {}) }, ' ')
    local picked = status.configuration and (' (%s)'):format(status.configuration) or ''
    return targets .. picked .. (status.overrides and ' (overridden)' or '')
  end
  return ''
end

return M
