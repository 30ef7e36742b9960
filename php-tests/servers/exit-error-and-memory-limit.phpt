--TEST--
exit(), an uncaught exception and memory_limit in one coroutine of a web request, while others wait
--SKIPIF--
<?php if (getenv('USE_ZEND_ALLOC') === '0') die('skip needs the memory manager'); ?>
--FILE--
<?php
require __DIR__ . '/servers.inc';

on_each_server(function ($server) {
    $server->page('next', 'echo await(spawn(function () { delay(1); return count(Async\get_coroutines()); }));');
    $endings = [
        'exit' => 'exit(3);',
        'exception' => 'throw new Exception("uncaught");',
        'memory' => 'for ($all = [];; $all[] = str_repeat("x", 100_000));',
    ];
    foreach ($endings as $name => $ending) {
        $server->visit($name, <<<'PHP'
            register_shutdown_function(fn() => note('shutdown function'));
            $pair = stream_socket_pair(STREAM_PF_UNIX, STREAM_SOCK_STREAM, 0);
            spawn(function () { try { delay(60_000); } finally { note('sleeper cleaned up'); } });
            spawn(function () use ($pair) { try { fread($pair[0], 1); } finally { note('reader cleaned up'); } });
            PHP . "spawn(function () { delay(5); $ending }); delay(60_000);");
        show('next', ...$server->get('next'));
    }
}, ['memory_limit' => '16M']);
?>
--EXPECTF--
-- exit: 200 ""
sleeper cleaned up
reader cleaned up
shutdown function
next: 200 "2"
-- exception: 500 ""
sleeper cleaned up
reader cleaned up
PHP Fatal error:  Uncaught Exception: uncaught
shutdown function
next: 200 "2"
-- memory: 500 ""
PHP Fatal error:  Allowed memory size of 16777216 bytes exhausted (tried to allocate %d bytes)
shutdown function
next: 200 "2"
