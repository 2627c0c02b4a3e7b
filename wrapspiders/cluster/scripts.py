"""The steps that change a shared crawl. Redis runs each whole, so a worker may die between any two.

A crawl has these keys, after a prefix of its own:

    state           hash: status, leader, the time of its start, the number of the last request
    requests        scrapy-redis's priority queue
    dupefilter      scrapy-redis's set of fingerprints
    workers         sorted set: each worker, by the time when it will count as dead
    silent          set: the workers that were taken for dead, and have not left since
    leased:WORKER   the requests that a worker has taken from the queue and not finished
    pauses          sorted set: each site that has asked for a pause, by the time when that ends
    counts, firsts  hashes for `Worker.count` and `Worker.first_note`
    claims          hash: each result of the whole crawl that has been handed in, and by which worker

Each worker listens on a channel of its name, where nothing is ever said. One that has stalled keeps its
connection and one that was killed does not, so the channel tells them apart.

All times are the server's, so the workers' clocks need not agree.
"""

_KEYS = "{'state', 'requests', 'dupefilter', 'workers', 'silent', 'pauses', 'counts', 'firsts', 'claims'}"

_COMMON = """
local crawl, worker = KEYS[1], ARGV[1]
local state, requests, workers = crawl .. 'state', crawl .. 'requests', crawl .. 'workers'
local function now()
    local time = redis.call('TIME')
    return time[1] + time[2] / 1e6
end
local function dismiss(name)
    local leased = redis.call('ZRANGE', crawl .. 'leased:' .. name, 0, -1, 'WITHSCORES')
    for i = 1, #leased, 2 do redis.call('ZADD', requests, leased[i + 1], leased[i]) end
    redis.call('DEL', crawl .. 'leased:' .. name)
    redis.call('ZREM', workers, name)
    return #leased / 2
end
local function is_connected(name)
    return redis.call('PUBSUB', 'NUMSUB', crawl .. name)[2] > 0
end
local function unfinished()
    local total = redis.call('ZCARD', requests)
    for _, name in ipairs(redis.call('ZRANGE', workers, 0, -1)) do
        total = total + redis.call('ZCARD', crawl .. 'leased:' .. name)
    end
    return total
end
local status = redis.call('HGET', state, 'status')
if not status then return redis.error_reply('it no longer holds this crawl') end
"""

# KEYS: the job. ARGV: the worker, its timeout, whether to start afresh. Gives the crawl's prefix.
JOIN = f"""
local time = redis.call('TIME')
local crawl = redis.call('GET', KEYS[1])
if crawl and ARGV[3] == '1' then
    for _, name in ipairs(redis.call('ZRANGE', crawl .. 'workers', 0, -1)) do
        redis.call('UNLINK', crawl .. 'leased:' .. name)
    end
    for _, key in ipairs({_KEYS}) do redis.call('UNLINK', crawl .. key) end
end
if not crawl or redis.call('HGET', crawl .. 'state', 'status') ~= 'running' then
    crawl = KEYS[1] .. ':' .. ARGV[1] .. ':'
    redis.call('SET', KEYS[1], crawl)
    redis.call('HSET', crawl .. 'state', 'status', 'running', 'started', time[1] + time[2] / 1e6)
end
redis.call('ZADD', crawl .. 'workers', time[1] + 1 + ARGV[2], ARGV[1])
return crawl
"""

# ARGV: the worker, then fingerprints. Gives those that are known.
HAVE_SEEN = f"""{_COMMON}
local seen = {{}}
for i = 2, #ARGV do
    if redis.call('SISMEMBER', crawl .. 'dupefilter', ARGV[i]) == 1 then table.insert(seen, ARGV[i]) end
end
return seen
"""

# ARGV: the worker, then for each request its content, score and fingerprint. Gives the places of the new.
PUSH = f"""{_COMMON}
local accepted = {{}}
for i = 2, status == 'cancelled' and 0 or #ARGV, 3 do
    local content, score, fingerprint = ARGV[i], ARGV[i + 1], ARGV[i + 2]
    if fingerprint == '' or redis.call('SADD', crawl .. 'dupefilter', fingerprint) == 1 then
        table.insert(accepted, (i - 2) / 3)
        -- The number keeps requests of one priority in order, and equal requests apart.
        local number = string.format('%012d', redis.call('HINCRBY', state, 'number', 1))
        if content ~= '' then redis.call('ZADD', requests, score, number .. content) end
    end
end
return accepted
"""
NUMBER_DIGITS = 12

# ARGV: the worker. One that was taken for dead gets nothing until its next beat.
LEASE = f"""{_COMMON}
if status == 'cancelled' or not redis.call('ZSCORE', workers, worker) then return false end
local first = redis.call('ZPOPMIN', requests)
if first[1] then redis.call('ZADD', crawl .. 'leased:' .. worker, first[2], first[1]) end
return first[1] or false
"""

# ARGV: the worker, a site, seconds.
PAUSE = f"""{_COMMON}
local ends = now() + ARGV[3]
if ends > tonumber(redis.call('ZSCORE', crawl .. 'pauses', ARGV[2]) or 0) then
    redis.call('ZADD', crawl .. 'pauses', ends, ARGV[2])
end
"""

# ARGV: the worker, its timeout, then the requests that it has finished.
BEAT = f"""{_COMMON}
for i = 3, #ARGV do redis.call('ZREM', crawl .. 'leased:' .. worker, ARGV[i]) end
redis.call('ZADD', workers, now() + ARGV[2], worker)
local recovered = 0
for _, name in ipairs(redis.call('ZRANGEBYSCORE', workers, 0, now())) do
    recovered = recovered + dismiss(name)
    redis.call('SADD', crawl .. 'silent', name)
end
local leader = redis.call('HGET', state, 'leader')
if status == 'running' and not (leader and redis.call('ZSCORE', workers, leader)) then
    leader = worker
    redis.call('HSET', state, 'leader', leader)
end
local age = tostring(now() - redis.call('HGET', state, 'started'))
local left = status == 'cancelled' and 0 or unfinished()
redis.call('ZREMRANGEBYSCORE', crawl .. 'pauses', 0, now())
local pauses = redis.call('ZRANGE', crawl .. 'pauses', 0, -1, 'WITHSCORES')
for i = 2, #pauses, 2 do pauses[i] = tostring(pauses[i] - now()) end
return {{status, leader == worker and 1 or 0, redis.call('ZCARD', workers), left, recovered, age, pauses}}
"""

# ARGV: the worker, its timeout, a result. Gives a `Claim`. It is a sign of life, as a pipeline may be slow.
CLAIM = f"""{_COMMON}
if redis.call('HGET', state, 'leader') ~= worker then return 'replaced' end
redis.call('ZADD', workers, now() + ARGV[2], worker)
local owner = redis.call('HGET', crawl .. 'claims', ARGV[3])
if owner and owner ~= worker then
    if redis.call('SISMEMBER', crawl .. 'silent', owner) == 0 then return 'delivered' end
    if is_connected(owner) then return 'held' end
end
redis.call('HSET', crawl .. 'claims', ARGV[3], worker)
return 'granted'
"""

# KEYS: the crawl, the job. ARGV: the worker, and the status that it ends the crawl with or ''.
LEAVE = f"""{_COMMON}
dismiss(worker)
redis.call('SREM', crawl .. 'silent', worker)
-- The results of an interrupted crawl are not final, so the leader who resumes it hands in all of its own.
if redis.call('HGET', state, 'leader') == worker then redis.call('UNLINK', crawl .. 'claims') end
if status == 'running' and ARGV[2] ~= '' then
    status = ARGV[2]
    redis.call('HSET', state, 'status', status)
    redis.call('DEL', KEYS[2])
end
local left = unfinished()
if status ~= 'running' then
    -- The last worker deletes the keys. Should it be killed first, they expire.
    local is_last = redis.call('ZCARD', workers) == 0
    for _, name in ipairs(redis.call('SMEMBERS', crawl .. 'silent')) do
        is_last = is_last and not is_connected(name)
    end
    for _, key in ipairs({_KEYS}) do
        redis.call(unpack(is_last and {{'UNLINK', crawl .. key}} or {{'EXPIRE', crawl .. key, 86400}}))
    end
end
return status == 'running' and left or 0
"""
