--TEST--
getAwaitingInfo() gives the kind, target and deadline of each wait
--FILE--
<?php
use Async\Scope;
use function Async\{await, current_coroutine, delay, spawn, suspend, timeout};

require_once __DIR__ . '/../support/report.inc';

function info($label, $wait, $targets = [])
{
    $coroutine = spawn($wait);
    suspend();
    $parts = [];
    foreach ($coroutine->getAwaitingInfo() as ['kind' => $kind, 'target' => $target, 'deadline' => $deadline]) {
        $target = array_search($target, $targets, true) ?: get_debug_type($target);
        $parts[] = "$kind/$target/" . ($deadline === null ? 'none' : round(($deadline - microtime(true)) / 60) . 'min');
    }
    $coroutine->cancel();
    suspend();
    show($label, $parts, $coroutine->getAwaitingInfo());
}

$scope = new Scope();
$targets = ['scope' => $scope, 'slow' => $scope->spawn(delay(...), 600000), 'other' => $scope->spawn(delay(...), 600000)];
$targets['limit'] = timeout(120000);
extract($targets);
info('delay', fn() => delay(60000));
info('sleep', fn() => sleep(180));
info('await', fn() => await($slow), $targets);
info('timeout', fn() => await($limit), $targets);
info('with a timeout', fn() => await($slow, $limit), $targets);
info('with a token', fn() => await($slow, $other), $targets);
info('scope', fn() => $scope->awaitCompletion(), $targets);
show('running', current_coroutine()->getAwaitingInfo());
$scope->cancel();
?>
--EXPECT--
delay: ["timer/null/1min"] []
sleep: ["timer/null/3min"] []
await: ["coroutine/slow/none"] []
timeout: ["timeout/limit/2min"] []
with a timeout: ["coroutine/slow/none","token/limit/2min"] []
with a token: ["coroutine/slow/none","token/other/none"] []
scope: ["scope/scope/none"] []
running: []
