--TEST--
Health checks replace bad idle resources, spare lent ones, and do not keep the script alive
--FILE--
<?php
use Async\Pool;
use function Async\{delay, timeout};

require_once __DIR__ . '/helpers.inc';

set_error_handler(fn($level, $message) => print("warning: $message\n"));
$seen = [];
$check = function ($resource) use (&$seen) {
    $seen[$resource] = true;
    return after(1, $resource === 3 ? new Exception('check') : $resource !== 2);
};
$pool = new Pool(counter(), fn($resource) => $resource < 4 && print("destroyed $resource\n"), $check, min: 3, healthcheckInterval: 1);
$lent = $pool->tryAcquire();
for ($limit = timeout(10000); !isset($seen[5]) && !$limit->isCompleted();) {
    delay(1);
}
show('checked', array_keys($seen), count($pool));
?>
--EXPECTF--
destroyed 2
warning: %shealthcheck%sException: check
destroyed 3
checked: [2,3,4,5] 3
