<?php

// Prints what the driver named by TEST_DRIVER does, in good conditions and bad. With the extension, it does so in
// a coroutine, beside another.

require __DIR__ . '/drivers.inc';

function transcribe($driver)
{
    $try = function ($label, $handle, $action) use ($driver) {
        attempt($label, $action);
        attempt('  its error', fn() => $driver->error($handle));
    };
    $handle = $driver->connect();
    // A raw socket would return any part of a dripping reply.
    foreach (['quick', 'slow_wait30ms', ...$driver->extension === 'sockets' ? [] : ['peer_drips'], str_repeat('long', 50)] as $text) {
        $try('echo', $handle, fn() => $driver->echo($handle, $text));
    }
    $try('misuse', $handle, fn() => $driver->misuse($handle));
    $try('after misuse', $handle, fn() => $driver->echo($handle, 'again'));
    if ($driver->close) {
        $try('close', $handle, fn() => $driver->close($handle));
        $try('after close', $handle, fn() => $driver->echo($handle, 'closed'));
        $try('close again', $handle, fn() => $driver->close($handle));
    }

    foreach (['refused', 'reset', 'halfclosed', 'stalled'] as $fault) {
        attempt("connect, $fault", fn() => $driver->connect($fault, $fault === 'stalled' ? 1 : 20));
    }
    // libpq has no time limit for a reply.
    foreach (['reset', 'halfclosed', ...$driver->server === 'postgres' ? [] : ['stalled']] as $fault) {
        $handle = $driver->connect(timeout: $fault === 'stalled' ? 1 : 20);
        $try("reply, $fault", $handle, fn() => $driver->echo($handle, "peer_$fault"));
        if ($fault === 'halfclosed') {
            $try('  and then', $handle, fn() => $driver->echo($handle, 'again'));
        }
    }
    echo "end\n";
}

if (extension_loaded('true_async')) {
    $other = Async\spawn(Async\delay(...), 60_000);
    Async\await(Async\spawn(transcribe(...), current(drivers())));
    $other->cancel();
} else {
    transcribe(current(drivers()));
}
