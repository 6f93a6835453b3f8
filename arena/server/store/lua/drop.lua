-- Take a match out of its queue for good, unless it is running. Its games stay.
local match, queue, running, failures = unpack(KEYS)
local id = ARGV[1]

local info = redis.call('HGET', match, 'info')
if not info or redis.call('HEXISTS', running, id) == 1 then return 0 end
redis.call('ZREM', queue, info)
redis.call('HDEL', failures, id)
if redis.call('HEXISTS', match, 'outcomes') == 0 then redis.call('DEL', match) end
return 1
