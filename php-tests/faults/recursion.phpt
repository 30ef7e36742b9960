--TEST--
Recursion that fits a default Fiber fits a coroutine, and endless recursion stops at its own stack's end
--EXTENSIONS--
pcntl
posix
--SKIPIF--
<?php if (getenv('USE_ZEND_ALLOC') === '0') die('skip overflows stacks on purpose'); ?>
--FILE--
<?php
use function Async\{await, spawn, suspend};

function down($log, $depth)
{
    fseek($log, 0);
    fwrite($log, (string) $depth);
    array_map(down(...), [$log], [$depth + 1]);
}

/** Recurses without end in a fork. Returns the depth that it reached, and whether it ended as this PHP should. */
function overflow($start)
{
    $log = fopen($path = tempnam(sys_get_temp_dir(), 'async'), 'w');
    if (pcntl_fork() === 0) {
        posix_setrlimit(POSIX_RLIMIT_CORE, 0, 0);
        try {
            $start(fn() => down($log, 1));
        } catch (Error $error) {
            exit(str_contains($error->getMessage(), 'Maximum call stack size') ? 7 : 1);
        }
        exit(1);
    }
    pcntl_wait($status);
    $depth = (int) file_get_contents($path);
    unlink($path);
    return [$depth, PHP_VERSION_ID >= 80300 ? pcntl_wexitstatus($status) === 7 : pcntl_wtermsig($status) === SIGSEGV];
}

[$inFiber] = overflow(fn($task) => (new Fiber($task))->start());
[$inCoroutine, $endedWell] = overflow(function ($task) {
    // Without a guard, the recursion would go on through the stacks of these neighbours.
    $neighbours = fn() => array_map(fn() => spawn(fn() => suspend() ?? suspend()), range(1, 8));
    $neighbours();
    $recursing = spawn(fn() => suspend() ?? $task());
    $neighbours();
    await($recursing);
});
echo $inFiber > 500 && $inCoroutine >= $inFiber ? 'fits' : "$inCoroutine levels, but $inFiber in a Fiber", "\n";
var_dump($inCoroutine < 1.5 * $inFiber, $endedWell);

foreach ([1100, 1101] as $crowd) {
    [$inCrowd, $endedWell] = overflow(function ($task) use ($crowd) {
        array_map(fn() => spawn(fn() => suspend() ?? suspend()), range(1, $crowd));
        await(spawn($task));
    });
    echo $inCrowd > 0.9 * $inFiber && $inCrowd < 1.1 * $inFiber && $endedWell ? 'in a crowd too' : "$inCrowd levels", "\n";
}
?>
--EXPECT--
fits
bool(true)
bool(true)
in a crowd too
in a crowd too
