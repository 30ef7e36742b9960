--TEST--
Only a signal whose own handler asks for it cuts a blocking call short
--EXTENSIONS--
pcntl
posix
sockets
--FILE--
<?php
use function Async\{delay, spawn};

require __DIR__ . '/../support/report.inc';
require __DIR__ . '/../support/files.inc';

pcntl_signal(SIGUSR1, fn() => null);
pcntl_signal(SIGUSR2, fn() => null, restart_syscalls: false);
$folder = scratch_folder();

/** Sends the signal during the call, and then lets the call succeed. */
function disturb($signal, $call, $release)
{
    $other = spawn(fn() => [delay(10), posix_kill(getmypid(), $signal), delay(50), $release()]);
    return [@$call(), Async\await($other)][0];
}

foreach (['restarted' => SIGUSR1, 'cut short' => SIGUSR2] as $label => $signal) {
    flock($holder = fopen("$folder/lock", 'w'), LOCK_EX);
    $locked = disturb($signal, fn() => flock(fopen("$folder/lock", 'r'), LOCK_EX), fn() => fclose($holder));

    socket_create_pair(AF_UNIX, SOCK_STREAM, 0, $pair);
    $read = disturb($signal, fn() => socket_read($pair[0], 9), fn() => socket_write($pair[1], 'x'));

    socket_bind($receiver = socket_create(AF_UNIX, SOCK_DGRAM, 0), "$folder/$signal");
    $send = fn($flags) => @socket_sendto(socket_create(AF_UNIX, SOCK_DGRAM, 0), 'x', 1, $flags, "$folder/$signal");
    while ($send(MSG_DONTWAIT));
    $sent = disturb($signal, fn() => $send(0), fn() => socket_read($receiver, 1));
    show($label, $locked, $read, $sent);
}
?>
--EXPECT--
restarted: true "x" 1
cut short: false false false
