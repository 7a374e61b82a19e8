--- Measures the time from a keystroke to its diagnostic, and compares it with `llvm-as`.
--- Usage: LLVET=EXECUTABLE LLVET_INPUT=FILE LLVM_AS=EXECUTABLE editors/nvim/test/run benchmark
local harness = dofile("editors/nvim/test/harness.lua")

local KEYSTROKE_COUNT = 40
--- The pause after each diagnostic, as between the keys of a fast typist.
local PAUSE_MS = 100

local input = assert(vim.env.LLVET_INPUT, "LLVET_INPUT must name a valid module with a `ret` instruction")
local assembler = assert(vim.env.LLVM_AS, "LLVM_AS must name the llvm-as to compare with")

---@return number
local function read_wall_ms()
  return vim.uv.hrtime() / 1e6
end

---@param samples number[]
---@param quantile number
---@return number
local function compute_quantile(samples, quantile)
  table.sort(samples)
  return samples[math.ceil(#samples * quantile)]
end

---@return number milliseconds
local function time_assembler()
  local start = read_wall_ms()
  local result = vim.system({ assembler, "-disable-output", input }):wait()
  assert(result.code == 0, result.stderr)
  return read_wall_ms() - start
end

--- Types `keys`, and waits until the buffer has `error_count` errors.
---@param keys string
---@param error_count integer
---@return number wall_ms
---@return number processor_ms of Neovim alone
local function time_keystroke(keys, error_count)
  local wall_ms, processor_ms
  local wall_start, processor_start = read_wall_ms(), os.clock()
  vim.api.nvim_create_autocmd("DiagnosticChanged", {
    callback = function()
      if (vim.diagnostic.count(0)[vim.diagnostic.severity.ERROR] or 0) == error_count then
        wall_ms, processor_ms = read_wall_ms() - wall_start, (os.clock() - processor_start) * 1000
        return true
      end
    end,
  })
  vim.api.nvim_feedkeys(keys, "nx", false)
  harness.await(error_count .. " errors", function()
    return wall_ms ~= nil
  end)
  vim.wait(PAUSE_MS)
  return wall_ms, processor_ms
end

local assembler_ms = compute_quantile({ time_assembler(), time_assembler(), time_assembler() }, 0.5)
vim.cmd.edit(vim.fn.fnameescape(input))
vim.cmd("normal! 50%")
assert(vim.fn.search([[^\s*\zsret ]]) > 0, input .. " has no `ret` instruction")
harness.await("the server", function()
  return vim.b.llvet_status ~= nil
end)

local wall_samples, processor_samples = {}, {}
for index = 1, KEYSTROKE_COUNT do
  -- Alternates between `xet` and `ret`.
  wall_samples[index], processor_samples[index] = time_keystroke(index % 2 == 1 and "rx" or "rr", index % 2)
end
local median_ms = compute_quantile(wall_samples, 0.5)
io.write(
  ("Keystroke to diagnostic: median %.1f ms, 95th percentile %.1f ms; Neovim's processor time %.1f ms\n"):format(
    median_ms,
    compute_quantile(wall_samples, 0.95),
    compute_quantile(processor_samples, 0.5)
  ),
  ("llvm-as: %.0f ms, %.1f times the median\n"):format(assembler_ms, assembler_ms / median_ms)
)
harness.exit()
