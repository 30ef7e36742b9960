--TEST--
A huge channel refuses values at memory_limit, and keeps those that it has
--FILE--
<?php
ini_set('memory_limit', '16M');
$channel = new Async\Channel(2 ** 31 - 1);
try { for ($sent = 0; $sent < 5e6; $sent++) $channel->send(1); } catch (Async\AsyncException $error) { echo $error->getMessage(), "\n"; }
var_dump(count($channel) === $sent);
?>
--EXPECTF--
Cannot send: a channel of more than %d values would exceed memory_limit
bool(true)
