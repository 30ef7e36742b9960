--TEST--
dump_coroutines() works in handlers, deep stacks, generators and Fibers, and changes nothing
--EXTENSIONS--
pcntl
posix
--FILE--
<?php
use function Async\{await, delay, dump_coroutines, spawn, suspend};

require __DIR__ . '/../support/report.inc';

function descend($depth)
{
    $depth ? descend($depth - 1) : delay(60_000);
}

function leaf()
{
    yield delay(60_000);
}

function branch()
{
    yield from leaf();
}

/** The calls that the dump lists for a coroutine that runs the action. */
function calls_of($action)
{
    $coroutine = spawn($action);
    suspend();
    preg_match('/coroutine #' . spl_object_id($coroutine) . ' .*\n((?:    .*\n)*)/', dump_coroutines(), $match);
    $coroutine->cancel();
    return explode(' ', trim(preg_replace(['/\{closure.*\}/', '/\(\).*\n\s*/'], ['closure', ' '], $match[1])));
}

show('as the first call', str_contains(dump_coroutines(), 'the main script'));
show('deep', array_count_values(calls_of(fn() => descend(100))));
show('generator', calls_of(fn() => branch()->current()));
show('Fiber', calls_of(fn() => (new Fiber(fn() => descend(0)))->start()));
show('callback', calls_of(fn() => array_map('descend', [0])));
show('no NUL of an anonymous class', !str_contains(implode(calls_of(new class {
    public function __invoke()
    {
        descend(0);
    }
})), "\0"));

$old = spawn(delay(...), 60_000);
delay(120);
preg_match('/coroutine #' . spl_object_id($old) . ' .* (\S+) s old/', dump_coroutines(), $match);
show('age', $match[1] >= 0.12 && $match[1] < 30);

pcntl_async_signals(true);
pcntl_signal(SIGUSR1, function () use ($old) {
    show('signal handler', substr_count(dump_coroutines(), 'coroutine #') >= 2);
    $old->cancel();
});
$killer = proc_open(['sh', '-c', 'sleep 0.05; kill -USR1 ' . getmypid()], [], $pipes);
attempt('woken', fn() => await($old));

ob_start(fn() => 'output handler: ' . substr_count(dump_coroutines(), 'running') . "\n");
ob_end_flush();
await(spawn(fn() => null, new class {
    public function __destruct()
    {
        show('destructor of an argument', str_contains(dump_coroutines(), '__destruct()'));
    }
}));

$many = array_map(fn() => spawn(delay(...), 1), range(1, 1000));
suspend();
show('many', substr_count(dump_coroutines(), 'Async\delay()'), count(Async\await_all_or_fail($many)));
register_shutdown_function(fn() => show('shutdown function', is_string(dump_coroutines())));

?>
--EXPECTF--
as the first call: true
deep: {"Async\\delay":1,"descend":31}
generator: ["Async\\delay","leaf","branch","Generator::current","closure"]
Fiber: ["Async\\delay","descend","closure","Fiber::start","closure"]
callback: ["Async\\delay","descend","array_map","closure"]
no NUL of an anonymous class: true
age: true
signal handler: true
woken: Async\AsyncCancellation(%s)
output handler: 1
destructor of an argument: true
many: 1000 1000
shutdown function: true
