--TEST--
stream_select() and the sleep functions answer bad input as outside the runtime
--FILE--
<?php
use function Async\{await, delay, graceful_shutdown, spawn};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/child.inc';

$scenarios = <<<'PHP'
    function scenarios() {
        [$a, $b] = socket_pair();
        [$closed] = socket_pair();
        fclose($closed);
        $cases = [
            [null, 0], [[], 0], [[$a], -1], [[$a], 0, -1], [[$a], null, 5], [[$a], 'soon'], ['text', 0], [[1, 'x'], 0, 1],
            [[$a, 'x'], 0, 1], [[$closed], 0, 1], [[$a, $closed], 0, 1], [[fopen('php://memory', 'r')], 0, 1], [[&$a], 0, 1],
        ];
        foreach ($cases as $n => $case) {
            attempt("select $n", function () use ($case) {
                [$read, $none] = [array_shift($case), null];
                return [stream_select($read, $none, $none, ...$case), count($read)];
            });
        }
        $cases = [
            ['sleep', -1], ['sleep', 'x'], ['sleep'], ['sleep', 0], ['usleep', -1], ['usleep', []], ['time_nanosleep', -1, 0],
            ['time_nanosleep', 0, -1], ['time_nanosleep', 0, 1000000000], ['time_sleep_until', 1.0], ['time_sleep_until', 'x'],
        ];
        foreach ($cases as $case) {
            attempt(json_encode($case), fn() => array_shift($case)(...$case));
        }
    }
    PHP;
$stock = explode("\n", capture_php($scenarios . 'scenarios();')[0]);
$ours = explode("\n", capture_php($scenarios . 'spawn(fn() => delay(60000)); await(spawn("scenarios")); graceful_shutdown();')[0]);
show('cases', count(preg_grep('/^(select|\[)/', $stock)));
show('only outside', array_values(array_diff($stock, $ours)));
show('only inside', array_values(array_diff($ours, $stock)));
?>
--EXPECT--
cases: 24
only outside: []
only inside: []
