--TEST--
Bad members, duplicate keys and use after close give clear exceptions, and lose nothing
--FILE--
<?php
use Async\{Channel, FileSystemWatcher, Future, Pool, TaskGroup, TaskSet};
use function Async\{await, await_all};

require_once __DIR__ . '/helpers.inc';

$member = later(1, 'kept');
attempt('not awaitable', fn() => await_all([$member, 'key' => 42]));
attempt('from a generator', fn() => await_all((fn() => yield new stdClass())()));
attempt('own awaitable', fn() => await_all([new class implements Async\Awaitable {}]));
attempt('bad key', fn() => await_all((fn() => yield 1.5 => $member)()));
attempt('duplicate key', fn() => await_all((fn() => [yield '1' => $member, yield 1 => later(1, 2)])()));
show('member', await($member));

foreach ([new TaskGroup(), new TaskSet()] as $group) {
    $group->spawnWithKey('0', fn() => 'first');
    attempt('duplicate key', fn() => $group->spawnWithKey(0, fn() => 'second'));
    $group->spawn(fn() => 'next index');
    attempt('still open', $group->awaitCompletion(...));
    $group->close();
    attempt('closed', fn() => $group->spawn(fn() => 'late'));
    show('outcomes', array_column([...$group], 0));
}
attempt('empty', fn() => (new TaskGroup())->race());
attempt('empty', fn() => (new TaskSet())->joinAny());

$channel = new Channel(1);
attempt('by reference', function () use ($channel) {
    foreach ($channel as &$value) {
    }
});
$channel->close();
attempt('send', fn() => $channel->send(1));
show('sendAsync', $channel->sendAsync(1));
$pool = new Pool(counter());
$pool->close();
attempt('acquire', $pool->acquire(...));
attempt('no such path', fn() => new FileSystemWatcher(__DIR__ . '/missing'));
attempt('null byte', fn() => new FileSystemWatcher("a\0b"));
attempt('extensions', fn() => new FileSystemWatcher(__DIR__, extensions: [1]));
attempt('callback', fn() => Future::completed()->ignore()->map('missing'));
?>
--EXPECTF--
not awaitable: Async\AsyncException(%sAwaitable%sint%skey%S)
from a generator: Async\AsyncException(%sAwaitable%sstdClass%s)
own awaitable: Async\AsyncException(Cannot await %s)
bad key: Async\AsyncException(Invalid key type%s)
duplicate key: Async\AsyncException(Duplicate key 1%s)
member: "kept"
duplicate key: Async\AsyncException(Duplicate key 0 in TaskGroup)
still open: Async\AsyncException(%smust be closed%s)
closed: Async\AsyncException(%sclosed TaskGroup)
outcomes: ["first","next index"]
duplicate key: Async\AsyncException(Duplicate key 0 in TaskSet)
still open: Async\AsyncException(%smust be closed%s)
closed: Async\AsyncException(%sclosed TaskSet)
outcomes: ["first","next index"]
empty: Async\AsyncException(%sempty TaskGroup)
empty: Async\AsyncException(%sempty TaskSet)
by reference: Error(%sby reference)
send: Async\ChannelException(Channel is closed)
sendAsync: false
acquire: Async\PoolException(Pool is closed)
no such path: Async\InputOutputException(%smissing: No such file%s)
null byte: ValueError(%s($path)%s)
extensions: ValueError(%s($extensions)%s)
callback: TypeError(%s($map)%s)
