-- Reserve both bots and open the next attempt. Returns its number, or nil if it cannot run now.
local match, queue, running, leases, clock, online, failures = unpack(KEYS, 1, 7)
local busy = {KEYS[8], KEYS[9]}
local id, lease_seconds = ARGV[1], tonumber(ARGV[2])
local remote = {ARGV[3], ARGV[5]} -- a name, or '' for a bot that the worker starts
local version, worker = {ARGV[4], ARGV[6]}, ARGV[7]

local info = redis.call('HGET', match, 'info')
if not info or not redis.call('ZSCORE', queue, info) or redis.call('HEXISTS', running, id) == 1 then
  return nil
end
local now = tonumber(redis.call('GET', clock) or 0)
local retry_at = string.match(redis.call('HGET', failures, id) or '', '^%d+ (%S+)')
if retry_at and tonumber(retry_at) > now then return nil end
for player = 1, 2 do
  if remote[player] ~= '' then
    local presence = redis.call('HGET', online, remote[player]) or ''
    local connected, matches, expires = string.match(presence, '^(%d+) (%d+) (%d+)')
    if connected ~= version[player] or tonumber(expires) < tonumber(redis.call('TIME')[1])
      or redis.call('SCARD', busy[player]) >= tonumber(matches) then
      return nil
    end
  end
end

redis.call('HSET', running, id, info)
redis.call('ZADD', leases, now + lease_seconds, id)
redis.call('SADD', busy[1], id)
redis.call('SADD', busy[2], id)
redis.call('HDEL', match, 'signal')
redis.call('HSET', match, 'holder', worker)
return redis.call('HINCRBY', match, 'attempt', 1)
