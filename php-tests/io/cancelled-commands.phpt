--TEST--
A cancelled command leaves no process, even while its cancellation is still held
--FILE--
<?php
use function Async\await;

require __DIR__ . '/calls.inc';

// A trace can hold the arguments of the interrupted call, and so its streams.
$commands = array_filter(slow_calls(), fn($name) => preg_match('/exec|open and|close/', $name), ARRAY_FILTER_USE_KEY);
foreach ($commands as $name => $prepare) {
    [$before, $start] = [processes(), now_ms()];
    $coroutine = begin($prepare(STALLED)->run);
    $coroutine->cancel();
    $kept = outcome(fn() => await($coroutine));
    if (!$kept instanceof Async\AsyncCancellation || ($left = processes_since($before)) || now_ms() - $start > STALLED / 2) {
        show($name, $kept, $left);
    }
    unset($kept, $coroutine);
}
echo count($commands), " commands\n";
?>
--EXPECT--
12 commands
