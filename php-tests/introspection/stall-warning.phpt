--TEST--
async.stall_warning_ms logs the coroutine and line that hold the thread, once a turn
--EXTENSIONS--
pcntl
--FILE--
<?php
require __DIR__ . '/../support/child.inc';

function stalls($title, $code, $ini = [])
{
    $spin = ' function spin($ms) { for ($end = hrtime(true) + $ms * 1e6; hrtime(true) < $end;); }';
    echo "-- $title\n";
    run_php("$spin\n$code", $ini + ['async.stall_warning_ms' => 100, 'error_log' => '']);
}

stalls('a computation, in each of two turns', 'await(spawn(function () { spin(350); delay(1); spin(200); }));');
stalls('the main script', 'suspend(); spin(200);');
stalls('an endless loop', 'set_time_limit(1); await(spawn(function () {
    while (true);
}));');
stalls('a call that blocks', 'pcntl_sigprocmask(SIG_BLOCK, [SIGUSR1]); await(spawn(function () {
    pcntl_sigtimedwait([SIGUSR1], $info, 0, 200_000_000);
    echo "returned\n";
}));');
stalls('waits and short turns', 'delay(200); usleep(200_000); exec("sleep 0.2");
    await(spawn(function () { for ($i = 0; $i < 50; $i++) { spin(4); suspend(); } }));');
stalls('a wait after a stall lasts its time', 'suspend(); spin(200); show("slept", time_nanosleep(0, 50_000_000));');
stalls('set by the script', 'ini_set("async.stall_warning_ms", 50); await(spawn(spin(...), 200));', ['async.stall_warning_ms' => 0]);
stalls('threads when off', 'delay(1); show("threads", count(glob("/proc/self/task/*"))); spin(150);', ['async.stall_warning_ms' => 0]);
stalls('threads before the first use', 'show("threads", count(glob("/proc/self/task/*"))); spin(150);');
stalls('a forked child', 'delay(1); if ($child = pcntl_fork()) { pcntl_waitpid($child, $status); } else { await(spawn(spin(...), 200)); }');
stalls('bad values', 'show("set", @ini_set("async.stall_warning_ms", "soon"), @ini_set("async.stall_warning_ms", "-1"));');

?>
--EXPECTF--
-- a computation, in each of two turns
Stall: coroutine #%d, spawned at child.php:2, has held the thread for more than 100 ms, at child.php:1
Stall: coroutine #%d, spawned at child.php:2, has held the thread for more than 100 ms, at child.php:1
status 0
-- the main script
Stall: the main script (#%d) has held the thread for more than 100 ms, at child.php:1
status 0
-- an endless loop
Stall: coroutine #%d, spawned at child.php:2, has held the thread for more than 100 ms, at child.php:3
Fatal error: Maximum execution time of 1 second exceeded
status 255
-- a call that blocks
Stall: coroutine #%d, spawned at child.php:2, has held the thread for more than 100 ms, at child.php:%r[34]%r
returned
status 0
-- waits and short turns
status 0
-- a wait after a stall lasts its time
Stall: the main script (#%d) has held the thread for more than 100 ms, at child.php:1
slept: true
status 0
-- set by the script
Stall: coroutine #%d, spawned at child.php:2, has held the thread for more than 50 ms, at child.php:1
status 0
-- threads when off
threads: 1
status 0
-- threads before the first use
threads: 1
status 0
-- a forked child
Stall: coroutine #%d, spawned at child.php:2, has held the thread for more than 100 ms, at child.php:1
status 0
-- bad values
set: false false
status 0
