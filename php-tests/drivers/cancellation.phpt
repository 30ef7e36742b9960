--TEST--
Every driver gives way to a cancellation at once and cleanly, and no later caller gets the cancelled call's answer
--FILE--
<?php
use function Async\{await, delay, protect, spawn};

require __DIR__ . '/drivers.inc';
require __DIR__ . '/suite.inc';
require_once __DIR__ . '/../support/resources.inc';

each_driver('waiting for a reply', function ($driver) {
    $handle = $driver->connect();
    cancel_while_waiting(fn() => $driver->echo($handle, 'peer_stalled'));
    [$took] = measure(function () use (&$handle) {
        $handle = null;
    });
    check($took < slowed(500), 'the handle to be freed at once', $took);
    same('fresh', $driver->echo($driver->connect(), 'fresh'));
});

each_driver('halfway through a reply', function ($driver) {
    $handle = $driver->connect(timeout: 2);
    cancel_while_waiting(fn() => $driver->echo($handle, 'text_peer_halfway'), 20);
}, fn($driver) => $driver->extension !== 'sockets');

each_driver('sending more than the kernel buffers', function ($driver) {
    $handle = $driver->connect();
    $text = 'peer_deaf' . base64_encode(random_bytes(6 << 20));
    cancel_while_waiting(fn() => $driver->echo($handle, $text), 30);
}, fn($driver) => $driver->takesLongTexts);

each_driver('connecting', fn($driver) => cancel_while_waiting(fn() => $driver->connect('stalled'), 20));

// The peer hangs up in the end, so that a driver that blocks fails and does not hang.
$handshakes = [
    'curl' => function ($port) {
        curl_setopt($curl = new_transfer($port, ''), CURLOPT_URL, "https://127.0.0.1:$port/");
        return curl_exec($curl);
    },
    'redis' => fn($port) => (new Redis())->connect('tls://127.0.0.1', $port),
    'ldap' => fn($port) => ldap_bind(ldap_connect("ldaps://127.0.0.1:$port")),
];
each_driver('in a TLS handshake', function ($driver) use ($handshakes) {
    cancel_while_waiting(fn() => $handshakes[$driver->extension](port(SLOWDOWN > 1 ? 'stalled' : 'halfclosed')), 20);
}, named(...array_keys($handshakes)));

each_driver('waiting for a turn, which harms nobody', function ($driver) {
    $handle = $driver->connect();
    $first = start(fn() => $driver->echo($handle, slow(150)));
    cancel_while_waiting(fn() => $driver->echo($handle, 'cancelled'), 20);
    same(slow(150), await($first));
    same('later', $driver->echo($handle, 'later'));
}, takes_turns(...));

each_driver('protected, so that the call ends first', function ($driver) {
    $handle = $driver->connect();
    $answer = null;
    $caller = spawn(function () use ($driver, $handle, &$answer) {
        protect(function () use ($driver, $handle, &$answer) {
            $answer = $driver->echo($handle, slow(60));
        });
    });
    delay(10);
    $caller->cancel();
    check(outcome(fn() => await($caller)) instanceof Cancellation, 'a cancellation afterwards');
    same(slow(60), $answer);
    same('later', $driver->echo($handle, 'later'));
});

each_driver('the server stops the query', function ($driver) {
    [$handle, $observer] = [$driver->connect('postgres direct'), $driver->connect()];
    $backend = $driver->sql($handle, 'SELECT pg_backend_pid()');
    cancel_while_waiting(fn() => $driver->sql($handle, 'SELECT pg_sleep(30)'));
    while ($driver->sql($observer, "SELECT count(*) FROM pg_stat_activity WHERE pid = $backend AND state = 'active'")) {
        delay(10);
    }
}, fn($driver) => $driver->sql && $driver->server === 'postgres');

each_driver('no descriptor is left behind', function ($driver) {
    $round = function () use ($driver) {
        $handle = $driver->connect();
        cancel_while_waiting(fn() => $driver->echo($handle, 'peer_stalled'), 10);
        if ($driver->extension === 'pdo_mysql') {
            $handle = $driver->connect();
            cancel_while_waiting(fn() => $driver->echo($handle, 'text_peer_halfway'), 10);
        }
    };
    $count = function () {
        gc_collect_cycles();
        return count_descriptors();
    };
    $round();
    $before = $count();
    array_map($round, range(1, 4));
    // PostgreSQL's cancel request has a connection of its own for a moment.
    for ($tries = slowed(100); $count() > $before && $tries--;) {
        delay(10);
    }
    check($count() <= $before, "$before descriptors", $count());
});
?>
--EXPECT--
waiting for a reply
halfway through a reply
sending more than the kernel buffers
connecting
in a TLS handshake
waiting for a turn, which harms nobody
protected, so that the call ends first
the server stops the query
no descriptor is left behind
