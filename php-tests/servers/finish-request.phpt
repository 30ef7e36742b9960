--TEST--
After fastcgi_finish_request() the client has its answer, and the coroutines go on
--SKIPIF--
<?php require __DIR__ . '/servers.inc'; skip_without_fpm(); ?>
--FILE--
<?php
require __DIR__ . '/servers.inc';

$server = new FpmServer();
$gate = listen();
// The work cannot end before the test, which by then has the whole response, lets it.
$work = '$work = fn() => note(fgets(stream_socket_client("' . address_of($gate) . '")));';
$pages = [
    'from-main' => 'spawn($work); echo "answer"; fastcgi_finish_request();',
    'spawned-after' => 'echo "answer"; fastcgi_finish_request(); spawn($work);',
    'from-a-coroutine' => 'spawn($work); spawn(function () { echo "answer"; fastcgi_finish_request(); });',
    'from-a-shutdown-function' => 'echo "answer";
        register_shutdown_function(function () use ($work) { fastcgi_finish_request(); spawn($work); });',
    'main-has-a-buffer' => 'ob_start(); echo "answer"; spawn($work); fastcgi_finish_request();',
    'another-has-a-buffer' => 'spawn(function () use ($work) { ob_start(); echo "mail"; $work(); note(ob_get_clean()); });
        suspend(); echo "answer"; fastcgi_finish_request();',
    'a-coroutine-finishes-for-main' => 'ob_start(); echo "answer"; spawn($work); await(spawn(fastcgi_finish_request(...)));',
    'late-error' => 'spawn(function () use ($work) { $work(); throw new Exception("late"); });
        echo "answer"; fastcgi_finish_request();',
];
$worker = $server->worker();
foreach ($pages as $name => $code) {
    $server->page($name, $work . $code);
    show("-- $name", ...$server->get($name));
    fwrite(stream_socket_accept($gate, 10), 'worked');
    echo $server->takeLog();
}
show('same worker', $server->worker() === $worker);
?>
--EXPECT--
-- from-main: 200 "answer"
worked
-- spawned-after: 200 "answer"
worked
-- from-a-coroutine: 200 "answer"
worked
-- from-a-shutdown-function: 200 "answer"
worked
-- main-has-a-buffer: 200 "answer"
worked
-- another-has-a-buffer: 200 "answer"
worked
mail
-- a-coroutine-finishes-for-main: 200 "answer"
worked
-- late-error: 200 "answer"
worked
PHP Fatal error:  Uncaught Exception: late
same worker: true
