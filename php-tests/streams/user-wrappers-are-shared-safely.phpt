--TEST--
While a PHP wrapper's method waits, its stream refuses a second reader and survives being closed
--FILE--
<?php
use function Async\{await, delay, spawn, suspend};

require_once __DIR__ . '/../support/report.inc';

class Slow
{
    public $context;
    public function stream_open() { return true; }
    public function stream_read() { return delay(5) ?? 'abc'; }
    public function stream_write($bytes) { return delay(5) ?? strlen($bytes); }
    public function stream_seek() { return delay(5) ?? true; }
    public function stream_tell() { return 0; }
    public function stream_eof() { return false; }
    public function stream_close() { echo "closed\n"; }
}
stream_wrapper_register('slow', Slow::class);

$stream = fopen('slow://', 'r');
$first = spawn(stream_get_line(...), $stream, 7);
delay(7);
try {
    fread($stream, 100_000);
} catch (Async\InputOutputException) {
    echo "refused\n";
}
show('first reader', await($first), fread($stream, 2));
fclose($stream);

foreach ([fn($stream) => fread($stream, 9), fn($stream) => fwrite($stream, 'xy'), fn($stream) => fseek($stream, 5)] as $use) {
    $user = spawn($use, $stream = fopen('slow://', 'r+'));
    suspend();
    // A PHP that refuses this itself warns.
    @fclose($stream);
    $litter = array_map(fn($size) => str_repeat('A', $size), range(100, 300));
    show('finished', await($user));
    unset($stream);
}
?>
--EXPECT--
refused
first reader: "abcabca" "bc"
closed
finished: "abc"
closed
finished: 2
closed
finished: 0
closed
