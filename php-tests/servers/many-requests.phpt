--TEST--
Over many requests, some of them fatal, no state passes on and the worker does not grow
--DESCRIPTION--
TEST_REQUESTS sets their number. TEST_FIGURES names a file that gets the worker's size before and after.
--SKIPIF--
<?php if (getenv('USE_ZEND_ALLOC') === '0') die('skip needs the memory manager'); ?>
--FILE--
<?php
require __DIR__ . '/servers.inc';

const PAGE = <<<'PHP'
    $inherited = array_filter([
        'coroutines' => Async\runtime_stats()['coroutines_total'] > 1,
        'context' => Async\root_context()->has('request') || Async\coroutine_context()->has('request'),
        'cancellation' => await(spawn(fn() => Async\current_coroutine()->isCancellationRequested())),
        'buffers' => ob_get_level() || await(spawn(ob_get_level(...))),
        'silence' => await(spawn(error_reporting(...))) !== E_ALL,
        'error' => error_get_last() || await(spawn(error_get_last(...))),
        'handler' => await(spawn(fn() => set_error_handler(null))),
    ]);
    header('X-Inherited: ' . json_encode(array_keys($inherited)));
    $id = $_GET['id'];
    Async\root_context()->set('request', $id);
    Async\coroutine_context()->set('request', $id);

    // Whatever ends the request finds coroutines in each kind of wait, with state of their own.
    $pair = stream_socket_pair(STREAM_PF_UNIX, STREAM_SOCK_STREAM, 0);
    $pool = new Async\Pool(factory: fn() => new stdClass(), max: 1);
    $pool->acquire();
    $channel = new Channel(4);
    $channel->send(str_repeat('x', 1000));
    $group = new TaskGroup(concurrency: 1);
    $signal = Async\signal(Async\Signal::SIGWINCH);
    $scope = new Scope();
    $waits = [
        fn() => delay(60_000),
        fn() => fread($pair[0], 1),
        fn() => $pool->acquire(),
        fn() => (new Channel())->recv(timeout(60_000)),
        fn() => $signal->await(),
        function () { $items = [1, 2]; usort($items, fn() => delay(60_000)); },
    ];
    // After a fatal error, PHP itself never frees the stack of an unfinished Fiber.
    if (!in_array($_GET['ending'], ['memory', 'fatal'])) {
        $waits[] = fn() => (new Fiber(fn() => delay(60_000)))->start();
    }
    foreach ($waits as $wait) {
        $scope->spawn(function () use ($wait) {
            set_error_handler(fn() => false);
            ob_start(fn() => '');
            echo 'private';
            @$undefined;
            @$wait();
        });
    }
    $group->spawn(delay(...), 60_000);
    $group->spawn(delay(...), 60_000);
    $file = tmpfile();
    await_all_or_fail([spawn(fn() => gethostbyname('localhost')), spawn(fn() => flock($file, LOCK_EX))]);

    spawn(fn() => match ($_GET['ending']) {
        'normal' => print $id,
        'exit' => exit($id),
        'exception' => throw new Exception('uncaught'),
        'memory' => str_repeat('x', 1 << 30),
        'fatal' => eval('function note() {}'),
    });
    suspend();
    $_GET['ending'] === 'normal' or delay(60_000);
    $scope->cancel();
    $group->cancel();
    PHP;

const ENDINGS = ['normal', 'exit', 'normal', 'exception', 'normal', 'memory', 'normal', 'fatal', 'memory', 'normal'];

function send_requests($server, $count)
{
    for ($id = 0; $id < $count; $id++) {
        $ending = ENDINGS[$id % count(ENDINGS)];
        $response = stream_get_contents($server->open('page', "id=r$id&ending=$ending"));
        [$status, $body] = in_array($ending, ['normal', 'exit']) ? [200, "r$id"] : [500, ''];
        if (!preg_match("~^HTTP/1.. $status .*X-Inherited: \[]\r\n(.*\r\n)?\r\n$body$~sD", $response)) {
            throw new Exception("Request $id ($ending) got: $response\n" . substr($server->takeLog(), -1000));
        }
    }
}

function size_of($pid)
{
    preg_match('/^RssAnon:\s+(\d+)/m', file_get_contents("/proc/$pid/status"), $memory);
    return [
        'kB' => (int) $memory[1],
        'descriptors' => count(scandir("/proc/$pid/fd")) - 2,
        'mappings' => count(file("/proc/$pid/maps")),
        'threads' => count(scandir("/proc/$pid/task")) - 2,
    ];
}

on_each_server(function ($server) {
    $count = (int) getenv('TEST_REQUESTS') ?: 2000;
    $server->page('page', PAGE);
    send_requests($server, 200);
    $server->takeLog();
    $before = size_of($worker = $server->worker());
    send_requests($server, $count);
    $log = array_count_values(explode("\n", trim($server->takeLog())));
    show('same worker', $server->worker() === $worker);
    $after = size_of($worker);

    show('each failure logged once', array_sum($log) === 4 * intdiv($count, 10) ?: $log);
    // The slack is for the last request's connection, and for threads that come and go with their stacks and arenas.
    foreach (['kB' => 256, 'descriptors' => 2, 'mappings' => 12, 'threads' => 2] as $what => $slack) {
        show("$what flat", $after[$what] <= $before[$what] + $slack ?: [$before[$what], $after[$what]]);
    }
    if ($file = getenv('TEST_FIGURES')) {
        file_put_contents($file, json_encode([$server::class, $count, $before, $after]) . "\n", FILE_APPEND);
    }
}, ['memory_limit' => '32M']);
?>
--EXPECT--
same worker: true
each failure logged once: true
kB flat: true
descriptors flat: true
mappings flat: true
threads flat: true
