--TEST--
A client that goes away shuts its request down like exit(), unless ignore_user_abort is set
--FILE--
<?php
require __DIR__ . '/servers.inc';

on_each_server(function ($server) {
    $common = <<<'PHP'
        register_shutdown_function(fn() => note('shutdown function, aborted: ' . connection_aborted()));
        $bystander = spawn(function () { try { delay(60_000); } finally { delay(1); note('cleaned up'); } });
        suspend();
        function stream() {
            while (!connection_aborted()) { echo str_repeat('.', 8192); flush(); delay(2); }
            note('went on');
        }
        PHP;
    $pages = [
        'main-writes' => 'stream();',
        'a-coroutine-writes' => 'await(spawn(stream(...)));',
        'one-left-at-the-end-writes' => 'spawn(stream(...));',
        'ignored' => 'ignore_user_abort(true); await(spawn(stream(...))); $bystander->cancel();',
    ];
    $worker = $server->worker();
    foreach ($pages as $name => $code) {
        $server->page($name, $common . $code);
        $connection = $server->open($name);
        echo "-- $name: ", substr(fgets($connection), 9, 3), "\n";
        fclose($connection);
        echo $server->takeLog();
    }
    show('same worker', $server->worker() === $worker);
});
?>
--EXPECT--
-- main-writes: 200
cleaned up
shutdown function, aborted: 1
-- a-coroutine-writes: 200
cleaned up
shutdown function, aborted: 1
-- one-left-at-the-end-writes: 200
cleaned up
shutdown function, aborted: 1
-- ignored: 200
went on
cleaned up
shutdown function, aborted: 1
same worker: true
