--TEST--
A waiter whose handle is closed wakes at once with failure, and never touches the socket that takes its number
--FILE--
<?php
use function Async\{await, delay};

require __DIR__ . '/drivers.inc';
require __DIR__ . '/suite.inc';
require __DIR__ . '/../support/sockets.inc';

function descriptors()
{
    return array_filter(glob('/proc/self/fd/*'), is_link(...));
}

function close_under($wait, $close)
{
    $waiter = start($wait);
    delay(slowed(30));
    same(false, $waiter->isCompleted());
    clearstatcache();
    $before = descriptors();
    $close();
    $pair = socket_pair();
    clearstatcache();
    same([], array_diff($before, descriptors()));
    array_map(fn($end) => fwrite($end, "+foreign\r\n"), $pair);
    [$took] = measure(fn() => await($waiter));
    check($took < slowed(500), 'it to wake at once', $took);
    delay(5);
    array_map(fn($end) => stream_set_blocking($end, false), $pair);
    same(["+foreign\r\n", "+foreign\r\n"], array_map(stream_get_contents(...), $pair));
    return await($waiter);
}

$waits = [
    'fread' => fn($stream) => fread($stream, 100),
    'fwrite' => fn($stream) => fill_send_buffer($stream) ? @fwrite($stream, 'more') : null,
    'stream_select' => function ($stream) {
        [$read, $none] = [[$stream], null];
        return @stream_select($read, $none, $none, 10);
    },
];
foreach ($waits as $name => $wait) {
    [$stream, $peer] = socket_pair();
    show("$name fails", is_failure(close_under(fn() => $wait($stream), fn() => fclose($stream))));
}

each_driver('Redis::subscribe', function ($driver) {
    $redis = $driver->connect();
    $outcome = close_under(fn() => $redis->subscribe(['news'], fn() => print("a message\n")), fn() => $redis->close());
    check(is_failure($outcome), 'a failure', $outcome);
}, named('redis'));

each_driver('socket_read, socket_write and socket_select', function () {
    $waits = [
        fn($socket) => socket_read($socket, 100),
        function ($socket) {
            while (@socket_send($socket, str_repeat('.', 65536), 65536, MSG_DONTWAIT));
            return socket_write($socket, 'more');
        },
        function ($socket) {
            [$read, $none] = [[$socket], null];
            return @socket_select($read, $none, $none, 10);
        },
    ];
    foreach ($waits as $n => $wait) {
        socket_create_pair(AF_UNIX, SOCK_STREAM, 0, $pair);
        $outcome = close_under(fn() => $wait($pair[0]), fn() => socket_close($pair[0]));
        check(is_failure($outcome), "wait $n to fail", $outcome);
    }
}, named('sockets'));
?>
--EXPECT--
fread fails: true
fwrite fails: true
stream_select fails: true
Redis::subscribe
socket_read, socket_write and socket_select
