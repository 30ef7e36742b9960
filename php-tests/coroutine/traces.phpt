--TEST--
A trace shows the coroutine's own frames and honours its options
--FILE--
<?php
use function Async\{await, current_coroutine, delay, spawn, suspend};

require_once __DIR__ . '/../support/report.inc';

class Job
{
    public function run($argument) { delay(10000); }
}

$coroutine = spawn([new Job(), 'run'], 'input');
show('before', $coroutine->getTrace(), $coroutine->getSuspendLocation(), $coroutine->getSuspendFileAndLine());
suspend();
$trace = $coroutine->getTrace();
show('frames', array_column($trace, 'function'), $trace[0]['line'], $trace[1]['object'], $trace[1]['args']);
show('without arguments', array_keys($coroutine->getTrace(DEBUG_BACKTRACE_IGNORE_ARGS)[1]));
show('limited', count($coroutine->getTrace(limit: 1)));
$coroutine->cancel();
suspend();
show('after', $coroutine->getTrace());

function inner() { return array_column(debug_backtrace(), 'function'); }
function outer($task) { return await(spawn($task)); }
show('nothing of the spawner', outer('inner'));
$main = current_coroutine();
show('main, from outside', outer(fn() => array_column($main->getTrace(), 'function')));
?>
--EXPECT--
before: null "unknown" [null,0]
frames: ["Async\\delay","run"] 8 Job ["input"]
without arguments: ["function","class","type"]
limited: 1
after: null
nothing of the spawner: ["inner"]
main, from outside: ["Async\\await","outer"]
