--TEST--
Coroutines left at the end of a web request finish within it
--FILE--
<?php
require __DIR__ . '/servers.inc';

on_each_server(function ($server) {
    $server->visit('order', <<<'PHP'
        register_shutdown_function(function () {
            echo 'shutdown ';
            spawn(function () { delay(5); echo 'late '; });
        });
        $object = new class { function __destruct() { delay(1); echo 'destructor'; } };
        spawn(function () { delay(20); echo 'coroutine ', basename(getcwd()) === basename(__DIR__) ? '' : 'elsewhere '; });
        echo 'main ';
        PHP);
    $server->visit('headers', 'spawn(function () { delay(5); http_response_code(201); echo "made"; });');
    $server->visit('session', <<<'PHP'
        session_save_path(__DIR__);
        session_id('one');
        session_start();
        spawn(function () { delay(5); $_SESSION['by'] = 'a coroutine'; });
        PHP);
    $server->visit('session-read', 'session_save_path(__DIR__); session_id("one"); session_start(); echo $_SESSION["by"];');
    $server->visit('error', 'spawn(function () { delay(5); throw new Exception("unread"); });');
    $server->visit('deadlock', <<<'PHP'
        ini_set('async.debug_deadlock', 0);
        spawn(function () { try { (new Channel())->recv(); } finally { note('cleaned up'); } });
        PHP);
    $server->visit('unused-timeout', '$deadline = timeout(60_000); echo await(spawn(fn() => "at once"), $deadline);');
});
?>
--EXPECTF--
-- order: 200 "main coroutine shutdown late destructor"
-- headers: 201 "made"
-- session: 200 ""
-- session-read: 200 "a coroutine"
-- error: 500 ""
PHP Fatal error:  Uncaught Exception: unread
-- deadlock: 500 ""
cleaned up
PHP Fatal error:  Uncaught Async\DeadlockError: %s
-- unused-timeout: 200 "at once"
