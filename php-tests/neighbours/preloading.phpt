--TEST--
Preloaded code uses the API and polite I/O, with and without the JIT
--EXTENSIONS--
posix
--SKIPIF--
<?php extension_loaded('Zend OPcache') or exit('skip needs opcache'); ?>
--FILE--
<?php
require __DIR__ . '/neighbours.inc';

function preloading($title, $preload, $jit = 'off')
{
    file_put_contents($file = tempnam(sys_get_temp_dir(), 'async'), <<<'PHP'
        <?php
        class Stop extends Async\AsyncCancellation {}
        class Bare extends Cancellation {}
        function nap(Async\Channel $order, int $ms): void { usleep($ms * 1000); $order->send($ms); }
        function stopped(Async\Coroutine $coroutine): string {
            $coroutine->cancel(new Stop('stop'));
            try { Async\await($coroutine); } catch (Exception | Error) { return 'wrong root'; } catch (Cancellation $c) { return $c::class; }
        }
        PHP . $preload);
    echo "-- $title\n";
    run_php(<<<'PHP'
        $order = new Async\Channel(2);
        spawn('nap', $order, 60);
        spawn('nap', $order, 1);
        show('ran', $order->recv(), $order->recv(), stopped(spawn(fn() => null)), class_parents(new Bare()));
        show('preloaded', in_array('Stop', opcache_get_status()['preload_statistics']['classes']));
        PHP, [
        'opcache.enable_cli' => 1,
        'opcache.preload' => $file,
        'opcache.preload_user' => posix_getpwuid(posix_geteuid())['name'],
        'opcache.jit' => $jit,
        'opcache.jit_buffer_size' => '16M',
    ]);
    unlink($file);
}

preloading('declarations', '');
preloading('tracing JIT', '', 'tracing');
preloading('function JIT', '', 'function');
preloading('the preload script spawns', 'echo Async\await(Async\spawn(fn() => usleep(1000) ?? "awaited\n")); Async\spawn(fn() => Async\delay(5) ?? print "left\n");');

?>
--EXPECT--
-- declarations
ran: 1 60 "Stop" {"Cancellation":"Cancellation"}
preloaded: true
status 0
-- tracing JIT
ran: 1 60 "Stop" {"Cancellation":"Cancellation"}
preloaded: true
status 0
-- function JIT
ran: 1 60 "Stop" {"Cancellation":"Cancellation"}
preloaded: true
status 0
-- the preload script spawns
awaited
left
ran: 1 60 "Stop" {"Cancellation":"Cancellation"}
preloaded: true
status 0
