--TEST--
A signal cuts short a call that has been woken for another try, and has not yet had its turn
--EXTENSIONS--
pcntl
posix
sockets
--FILE--
<?php
use function Async\{current_coroutine, spawn, suspend};

require __DIR__ . '/../support/files.inc';

pcntl_signal(SIGUSR1, fn() => null, false);
Async\delay(1);

/** $wake makes the main script's wait end, and $undo leaves it nothing to find. */
function interrupt($name, $call, $wake = null, $undo = null)
{
    $main = current_coroutine();
    $is_sent = false;
    $send = function () use ($main, $undo, &$is_sent) {
        while (!$is_sent && !$main->isQueued()) {
            suspend();
        }
        if (!$is_sent) {
            $is_sent = true;
            $undo && $undo();
            posix_kill(getmypid(), SIGUSR1);
            Async\delay(20_000);
            exit("the signal was missed\n");
        }
    };
    // One of two is ahead of the main script when that is woken.
    $helpers = [spawn($send), spawn($send), spawn($wake ?? fn() => null)];
    echo "$name: ", json_encode($call()), "\n";
    array_walk($helpers, fn($helper) => $helper->cancel());
}

$child = proc_open(['sleep', '30'], [], $pipes);
interrupt('pcntl_wait', fn() => [pcntl_wait($status), pcntl_get_last_error() === PCNTL_EINTR]);
proc_terminate($child, SIGKILL);

$folder = scratch_folder(['lock' => '']);
flock($holder = fopen("$folder/lock", 'r'), LOCK_EX);
interrupt('flock', fn() => flock(fopen("$folder/lock", 'r'), LOCK_EX));

posix_mkfifo("$folder/fifo", 0600);
interrupt('fopen to read', fn() => @fopen("$folder/fifo", 'r'));
interrupt('fopen to write', fn() => @fopen("$folder/fifo", 'w'));

[$near, $far] = stream_socket_pair(STREAM_PF_UNIX, STREAM_SOCK_STREAM, 0);
[$wake, $undo, $none] = [fn() => fwrite($far, 'x'), fn() => fread($near, 1), null];
[$streams, $sockets] = [[$near], [socket_import_stream($near)]];
interrupt('stream_select', fn() => @stream_select($streams, $none, $none, null), $wake, $undo);
interrupt('socket_select', fn() => @socket_select($sockets, $none, $none, null), $wake, $undo);

$new_socket = fn() => socket_create(AF_UNIX, SOCK_STREAM, 0);
socket_bind($listener = $new_socket(), "$folder/full");
socket_listen($listener, 0);
socket_connect($first = $new_socket(), "$folder/full");
interrupt('socket_connect', fn() => [@socket_connect($new_socket(), "$folder/full"), socket_last_error() === SOCKET_EINTR]);
?>
--EXPECT--
pcntl_wait: [-1,true]
flock: false
fopen to read: false
fopen to write: false
stream_select: false
socket_select: false
socket_connect: [false,true]
