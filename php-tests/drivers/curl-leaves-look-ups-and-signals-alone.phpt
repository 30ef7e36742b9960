--TEST--
A curl transfer that ends during its name look-up does not wait for it, and overlapping ones keep SIGPIPE's handler
--EXTENSIONS--
curl
pcntl
posix
--FILE--
<?php
use function Async\{await, await_all_or_fail, delay, spawn};

require __DIR__ . '/../io/calls.inc';

function handle($url, $ms = 0)
{
    curl_setopt_array($handle = curl_init($url), [CURLOPT_TIMEOUT_MS => $ms, CURLOPT_PROXY => '']);
    return $handle;
}

$url = 'http://' . slow_name(STALLED);
$endings = [
    'timeout' => fn() => curl_exec(handle($url, 50)),
    'removal' => function () use ($url) {
        curl_multi_add_handle($multi = curl_multi_init(), $handle = handle($url));
        curl_multi_exec($multi, $running);
        delay(20);
        curl_multi_remove_handle($multi, $handle);
    },
];
foreach ($endings as $name => $end) {
    $start = now_ms();
    await(spawn($end));
    show($name, now_ms() - $start < STALLED / 2);
}

pcntl_signal(SIGPIPE, fn() => print "handler\n");
$mute = address_of($server = listen(), 'http');
await_all_or_fail([spawn(curl_exec(...), handle($mute, 50)), spawn(curl_exec(...), handle($mute, 150))]);
posix_kill(getmypid(), SIGPIPE);
// Under valgrind the signal may go to a resolver's thread, and come late.
usleep(slowed(20_000));
pcntl_signal_dispatch();
?>
--EXPECT--
timeout: true
removal: true
handler
