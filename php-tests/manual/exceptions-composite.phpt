--TEST--
Manual: several failed finally handlers make a CompositeException
--FILE--
<?php
use Async\{CompositeException, Scope};

$scope = new Scope();
$scope->finally(function () {
    throw new \Exception('Cleanup error 1');
});
$scope->finally(function () {
    throw new \RuntimeException('Cleanup error 2');
});

$scope->setExceptionHandler(function ($scope, $coroutine, $exception) {
    if ($exception instanceof CompositeException) {
        echo "Errors: " . count($exception->getExceptions()) . "\n";
        foreach ($exception->getExceptions() as $e) {
            echo "  - " . $e->getMessage() . "\n";
        }
    }
});

$scope->dispose();
?>
--EXPECT--
Errors: 2
  - Cleanup error 1
  - Cleanup error 2
