--TEST--
Callers that ask for one name at the same time share one look-up, and none depends on another
--EXTENSIONS--
sockets
--FILE--
<?php
use function Async\{await, delay, spawn};

require __DIR__ . '/calls.inc';

$describe = fn($name) => array_map(
    socket_addrinfo_explain(...),
    socket_addrinfo_lookup($name, '80', ['ai_flags' => AI_CANONNAME, 'ai_family' => AF_INET]),
);
$expected = $describe(slow_name(SLOW));
$all = array_map(fn() => spawn($describe, slow_name(SLOW)), range(0, 200));
$other = spawn($describe, slow_name(BRIEF));
delay(1);
array_shift($all)->cancel();
show('same answers', count($expected) > 1, array_map(await(...), $all) === array_fill(0, 200, $expected));
show('another name', await($other)[0]['ai_addr']['sin_addr'] === slow_address(BRIEF));
show('worker threads', count(glob('/proc/self/task/*')) - 1);
?>
--EXPECT--
same answers: true true
another name: true
worker threads: 2
