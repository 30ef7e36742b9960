--TEST--
Manual: the summary of the Coroutine class
--FILE--
<?php
require_once __DIR__ . '/../support/report.inc';

$class = new ReflectionClass(Async\Coroutine::class);
show('final, completable', $class->isFinal(), $class->implementsInterface(Async\Completable::class));
$lines = [];
foreach ($class->getMethods(ReflectionMethod::IS_PUBLIC) as $method) {
    $parameters = preg_replace('/^.*?> | \]$/', '', array_map(strval(...), $method->getParameters()));
    $lines[] = "$method->name(" . implode(', ', $parameters) . "): {$method->getReturnType()}\n";
}
sort($lines);
echo implode($lines);
?>
--EXPECT--
final, completable: true true
asHiPriority(): Async\Coroutine
cancel(?Async\AsyncCancellation $cancellation = null): void
finally(Closure $callback): void
getAwaitingInfo(): array
getContext(): Async\Context
getException(): mixed
getId(): int
getResult(): mixed
getSpawnFileAndLine(): array
getSpawnLocation(): string
getSuspendFileAndLine(): array
getSuspendLocation(): string
getTrace(int $options = DEBUG_BACKTRACE_PROVIDE_OBJECT, int $limit = 0): ?array
isCancellationRequested(): bool
isCancelled(): bool
isCompleted(): bool
isQueued(): bool
isRunning(): bool
isStarted(): bool
isSuspended(): bool
