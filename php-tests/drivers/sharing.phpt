--TEST--
Calls on one handle take turns, errors stay with their caller, and closing wakes the waiters
--FILE--
<?php
use function Async\{await, delay, suspend};

require __DIR__ . '/drivers.inc';
require __DIR__ . '/suite.inc';
require __DIR__ . '/../support/sockets.inc';

each_driver('calls queue in arrival order', function ($driver) {
    $handle = $driver->connect();
    $answers = [];
    $texts = [slow(40), 'second', slow(10), 'fourth'];
    $ask = function ($text) use ($driver, $handle, &$answers) {
        $answers[] = $driver->echo($handle, $text);
    };
    await_each(array_map(fn($text) => Async\spawn($ask, $text), $texts));
    same($texts, $answers);
}, takes_turns(...));

each_driver("the last error is the caller's own", function ($driver) {
    $handle = $driver->connect();
    $driver->echo($handle, 'fine');
    $none = $driver->error($handle);
    outcome(fn() => @$driver->misuse($handle));
    $mine = $driver->error($handle);
    check($mine !== $none, 'an error', $mine);
    same($none, await(start(fn() => [$driver->echo($handle, 'fine'), $driver->error($handle)][1])));
    same($mine, $driver->error($handle));

    $busy = start(fn() => $driver->echo($handle, slow(30)));
    suspend();
    same($mine, $driver->error($handle));
    same(slow(30), await($busy));
}, named('pdo_mysql', 'pdo_pgsql', 'mysqli', 'pgsql', 'redis', 'memcached', 'ldap'));

each_driver('closing wakes the caller and those in line with a failure', function ($driver) {
    $handle = $driver->connect();
    $waiters = array_map(fn($text) => start(fn() => @$driver->echo($handle, $text)), ['peer_stalled', 'peer_stalled']);
    delay(slowed(40));
    [$took] = measure(function () use ($driver, $handle, $waiters) {
        $driver->close($handle);
        // These take the descriptor numbers that have just become free.
        $pair = socket_pair();
        array_map(fn($end) => fwrite($end, "foreign\r\n"), $pair);
        foreach (await_each($waiters) as $outcome) {
            check(is_failure($outcome), 'a failure', $outcome);
        }
        same(["foreign\r\n", "foreign\r\n"], array_map(fgets(...), $pair));
    });
    check($took < slowed(500), 'it at once', $took);
}, fn($driver) => $driver->close);

each_driver('two coroutines close it under a waiter', function ($driver) {
    $handle = $driver->connect();
    $waiter = start(fn() => @$driver->echo($handle, 'peer_stalled'));
    delay(slowed(30));
    await_each([start(fn() => @$driver->close($handle)), start(fn() => @$driver->close($handle))]);
    check(is_failure(await($waiter)), 'a failure', await($waiter));
}, fn($driver) => $driver->close);

each_driver('a connection that is reset fails its caller, and strands nobody in line', function ($driver) {
    $handle = $driver->connect();
    $first = start(fn() => @$driver->echo($handle, slow(20, 'peer_reset')));
    $second = start(fn() => @$driver->echo($handle, 'second'));
    check(is_failure(await($first)), 'a failure', await($first));
    check(await($second) === 'second' || is_failure(await($second)), 'its answer or a failure', await($second));
}, fn($driver) => $driver->hasWholeCalls);

each_driver('the last variable is unset under a waiter', function ($driver) {
    $handle = $driver->connect();
    $waiter = start(function () use ($driver, &$handle) {
        return $driver->echo($handle, slow(30));
    });
    suspend();
    $handle = null;
    same(slow(30), await($waiter));
});
?>
--EXPECT--
calls queue in arrival order
the last error is the caller's own
closing wakes the caller and those in line with a failure
two coroutines close it under a waiter
a connection that is reset fails its caller, and strands nobody in line
the last variable is unset under a waiter
