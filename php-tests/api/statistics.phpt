--TEST--
The statistics follow what the process does
--FILE--
<?php
use Async\CpuSnapshot;
use function Async\{available_parallelism, cpu_usage, delay, loadavg, request_context, runtime_stats, spawn, suspend};

require_once __DIR__ . '/helpers.inc';

$counts = fn() => array_map(fn($key) => runtime_stats()[$key], ['coroutines_total', 'coroutine_queue']);
show('unused', $counts(), runtime_stats()['fibers_total'], request_context());
$sleepers = array_map(fn() => spawn(delay(...), 60000), range(1, 3));
show('queued', $counts());
suspend();
show('waiting', $counts(), runtime_stats()['fibers_total'] >= 3);
array_map(fn($sleeper) => $sleeper->cancel(), $sleepers);
suspend();
show('ended', $counts());

show('first reading', cpu_usage()['process_cores'], cpu_usage()['cpu_count'] >= available_parallelism(), available_parallelism() >= 1);
$before = CpuSnapshot::now();
$spent = fn($snapshot) => $snapshot->processUserNs + $snapshot->processSystemNs - $before->processUserNs - $before->processSystemNs;
while ($spent($after = CpuSnapshot::now()) < 20e6) {
}
$usage = cpu_usage();
show('busy', $after->wallNs - $before->wallNs >= 10e6, $usage['process_cores'] > 0, $usage['interval_sec'] >= 0.01);
show('load', array_map(is_float(...), loadavg()));
attempt('read-only', fn() => $after->wallNs = 0);

ob_start();
phpinfo(INFO_MODULES);
show('phpinfo', str_contains(ob_get_clean(), 'async.debug_deadlock => '));
?>
--EXPECTF--
unused: [0,0] 0 null
queued: [4,3]
waiting: [4,0] true
ended: [1,0]
first reading: 0 true true
busy: true true true
load: [true,true,true]
read-only: Error(%sreadonly%s)
phpinfo: true
