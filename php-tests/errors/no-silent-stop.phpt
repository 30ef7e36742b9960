--TEST--
A cancellation that ends a script is reported, unless somebody asked for that
--FILE--
<?php
use Async\{AsyncCancellation, Scope};
use function Async\{await, current_coroutine, delay, graceful_shutdown, spawn, suspend, timeout};

require_once __DIR__ . '/../support/child.inc';

echo "-- reported\n";
run_php('await(spawn(delay(...), 60000), timeout(1));');
run_php('spawn(fn() => await(spawn(delay(...), 60000), timeout(1)));');
run_php('$other = spawn(fn() => 1); $other->cancel(); await($other);');
run_php('throw new Cancellation("without the runtime");');
echo "-- silent\n";
run_php('spawn(fn() => throw new AsyncCancellation("ends a coroutine"));');
run_php('delay(1); spawn(current_coroutine()->cancel(...)); delay(60000);');
run_php('spawn(graceful_shutdown(...)); delay(60000);');
run_php('$scope = new Scope(); $scope->spawn(delay(...), 60000); spawn($scope->cancel(...)); $scope->awaitCompletion();');
?>
--EXPECT--
-- reported
Fatal error: Uncaught Async\TimeoutException: Timeout occurred after 1 milliseconds
Next Async\OperationCanceledException: Operation has been cancelled
status 255
Fatal error: Uncaught Async\TimeoutException: Timeout occurred after 1 milliseconds
Next Async\OperationCanceledException: Operation has been cancelled
status 255
Fatal error: Uncaught Async\AsyncCancellation: Coroutine cancelled
status 255
Fatal error: Uncaught Cancellation: without the runtime
status 255
-- silent
status 0
status 0
status 0
status 0
