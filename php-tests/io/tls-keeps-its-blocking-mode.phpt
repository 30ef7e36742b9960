--TEST--
After waiting on a TLS stream, PHP finds its descriptor in the mode that it left
--FILE--
<?php
use function Async\{await, spawn};

require __DIR__ . '/calls.inc';

/** What the kernel says of the newest socket. */
function is_descriptor_blocking()
{
    $sockets = array_filter(scandir('/proc/self/fd'), fn($fd) => str_starts_with((string) @readlink("/proc/self/fd/$fd"), 'socket:'));
    preg_match('/flags:\s+(\d+)/', file_get_contents('/proc/self/fdinfo/' . max($sockets)), $match);
    return !(octdec($match[1]) & 04000);
}

$stream = connect_tls();
$ask = fn($word) => fgets(tell($stream, 'say ' . BRIEF . " $word\\n"));
show('beside others', await(spawn($ask, 'one')), await(spawn($ask, 'two')));
show('mode', stream_get_meta_data($stream)['blocked'], is_descriptor_blocking());
show('alone', await(spawn($ask, 'three')), $ask('four'), is_descriptor_blocking());
await(spawn($ask, 'five'));
stream_set_blocking($stream, false);
show('without blocking', await(spawn(fread(...), $stream, 10)), is_descriptor_blocking());
stream_set_blocking($stream, true);
$answer = spawn($ask, 'six');
show('and again', await(spawn(fn() => $answer->isCompleted())), await($answer));
?>
--EXPECT--
beside others: "one\n" "two\n"
mode: true true
alone: "three\n" "four\n" true
without blocking: "" false
and again: false "six\n"
