--TEST--
The error of a callback is not lost when its future has been cancelled meanwhile
--FILE--
<?php
use Async\Future;
use function Async\suspend;

require_once __DIR__ . '/helpers.inc';

set_error_handler(fn($level, $message) => print(str_contains($message, 'disk full') ? "reported\n" : "$message\n"));
$derived = Future::completed(1)->map(fn() => after(3, new Exception('disk full')));
suspend();
$derived->cancel();
turns();
unset($derived);
?>
--EXPECT--
reported
