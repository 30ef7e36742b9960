--TEST--
exit() and a cancelled scope end the commands that coroutines wait for, and do not wait for a look-up
--FILE--
<?php
require __DIR__ . '/calls.inc';

$start = <<<'CODE'
    require $argv[1];
    $scope = new Async\Scope();
    foreach (['exec of a pipeline', 'popen and fgets', 'popen and fwrite', 'proc_open and a read', 'proc_close', 'gethostbyname'] as $name) {
        $scope->spawn(slow_calls()[$name](STALLED)->run);
    }
    Async\delay(SLOW);
    CODE;
foreach (['exit(3);', 'Async\await(Async\spawn(fn() => exit(4)));', '$scope->cancel();'] as $ending) {
    [$before, $began] = [processes(), now_ms()];
    $status = proc_close(proc_open([...PHP_COMMAND, '-r', $start . $ending, __DIR__ . '/calls.inc'], [], $pipes));
    show($ending, $status, now_ms() - $began < STALLED, processes_since($before));
}
?>
--EXPECT--
exit(3);: 3 true []
Async\await(Async\spawn(fn() => exit(4)));: 4 true []
$scope->cancel();: 0 true []
