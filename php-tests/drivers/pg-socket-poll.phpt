--TEST--
pg_socket_poll() neither holds nor cancels the connection that was opened last
--EXTENSIONS--
pgsql
--SKIPIF--
<?php function_exists('pg_socket_poll') or exit('skip needs PHP 8.4'); ?>
--FILE--
<?php
use function Async\{await, delay, spawn};

require __DIR__ . '/drivers.inc';
require __DIR__ . '/suite.inc';

$open = fn() => pg_connect(postgres_dsn(port('postgres direct')), PGSQL_CONNECT_FORCE_NEW);
[$idle, $last] = [$open(), $open()];
$ask = fn($sql) => pg_fetch_result(pg_query($last, $sql), 0, 0);

$poll = spawn(pg_socket_poll(...), pg_socket($idle), 1, 0, -1);
delay(10);
show('during the poll', $ask("SELECT 'answered'"), $poll->isCompleted());
$query = spawn($ask, "SELECT 'whole', pg_sleep(0.2)");
delay(50);
$poll->cancel();
show('after its cancellation', await($query), $poll->isCancelled());
?>
--EXPECT--
during the poll: "answered" false
after its cancellation: "whole" true
