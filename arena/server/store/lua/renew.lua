-- Extend the leases of some attempts. Returns what each is told to do ('' for nothing), which is to
-- stop if it is over. After the first keys and arguments come each match's key, id and attempt.
local leases, clock = KEYS[1], KEYS[2]
local expiry = tonumber(redis.call('GET', clock) or 0) + tonumber(ARGV[1])

local signals = {}
for n = 1, #KEYS - 2 do
  local match, id, attempt = KEYS[n + 2], ARGV[2 * n], ARGV[2 * n + 1]
  signals[n] = 'stop'
  if redis.call('HGET', match, 'attempt') == attempt and redis.call('ZSCORE', leases, id) then
    redis.call('ZADD', leases, expiry, id)
    signals[n] = redis.call('HGET', match, 'signal') or ''
  end
end
return signals
