-- Store games with their indexes and tallies, all or nothing. A game that is there is ignored.
-- Returns how many were new, -1 during a recount, or nil if a newer attempt has replaced this one.
-- With no attempt's number (walkovers, a restore), it is refused while an attempt runs.
local match, games, queue, totals, running, failures, voided, absences, in_competition =
  unpack(KEYS, 1, 9)
local of_bot, tallies = {KEYS[10], KEYS[11]}, {KEYS[12], KEYS[13]}
local frozen, cut_off = KEYS[14], KEYS[15]
local id, attempt = ARGV[1], ARGV[2]
local bot, tally_field = {ARGV[3], ARGV[4]}, {ARGV[5], ARGV[6]}
local attended = {ARGV[7] == '1', ARGV[8] == '1'}

local info, current, scheduled, outcomes, holder, workers =
  unpack(redis.call('HMGET', match, 'info', 'attempt', 'games', 'outcomes', 'holder', 'workers'))
local worker = attempt == '' and ARGV[9] or holder or ''
if not info or redis.call('HEXISTS', voided, id) == 1 then return nil end
if redis.call('EXISTS', frozen) == 1 then return -1 end
if attempt == '' then
  if redis.call('HEXISTS', running, id) == 1 then return nil end
  redis.call('HINCRBY', match, 'attempt', 1)
elseif attempt ~= current then
  return nil
end

local function add(sum, counts)
  local place = 0
  for count in string.gmatch(counts, '%-?%d+') do
    place = place + 1
    sum[place] = (sum[place] or 0) + tonumber(count)
  end
end

local new, hands, sums = {}, 0, {{}, {}}
workers = workers or (outcomes and '' or worker) -- as outcomes.py reads it
outcomes = outcomes or string.rep(' ', tonumber(scheduled))
for at = 10, #ARGV, 6 do
  local number = tonumber(ARGV[at])
  -- The outcomes say which games are there, because some may be in the archive.
  if string.sub(outcomes, number + 1, number + 1) == ' ' then
    redis.call('HSET', games, number, ARGV[at + 1])
    outcomes = string.sub(outcomes, 1, number) .. ARGV[at + 2] .. string.sub(outcomes, number + 2)
    new[#new + 1], hands = number, hands + tonumber(ARGV[at + 3])
    add(sums[1], ARGV[at + 4])
    add(sums[2], ARGV[at + 5])
  end
end
if #new == 0 then return 0 end

if workers ~= worker then workers = workers .. '\n' .. worker .. '\t' .. table.concat(new, ' ') end
redis.call('HSET', match, 'outcomes', outcomes, 'workers', workers)
redis.call('ZADD', in_competition, id, id)
for player = 1, 2 do
  add(sums[player], redis.call('HGET', tallies[player], tally_field[player]) or '')
  redis.call('HSET', tallies[player], tally_field[player], table.concat(sums[player], ' '))
  redis.call('ZADD', of_bot[player], id, id)
  if attended[player] then
    redis.call('HDEL', absences, bot[player])
    redis.call('HDEL', cut_off, bot[player])
  end
end
redis.call('HINCRBY', totals, 'games', #new)
redis.call('HINCRBY', totals, 'hands', hands)
redis.call('HINCRBY', totals, 'revision', 1)
redis.call('HDEL', failures, id)
if not string.find(outcomes, ' ', 1, true) then redis.call('ZREM', queue, info) end
return #new
