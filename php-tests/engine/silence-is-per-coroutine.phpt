--TEST--
The @ of a waiting coroutine silences nobody else, and is not inherited
--FILE--
<?php
use function Async\{await, spawn};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/sockets.inc';

$level = error_reporting();
[$a, $b] = socket_pair();
$silent = spawn(fn() => @[fread($a, 1), trigger_error('from A', E_USER_WARNING)]);
spawn(fn() => trigger_error('from B', E_USER_WARNING));
@await(spawn(fn() => trigger_error('from the third', E_USER_WARNING)));
fwrite($b, 'x');
await($silent);
show('main', error_reporting() === $level);
?>
--EXPECTF--
Warning: from B in %s on line %d

Warning: from the third in %s on line %d
main: true
