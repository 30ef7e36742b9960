--TEST--
spawn_with() asks for a scope and calls the hooks before the body
--FILE--
<?php
use Async\{Coroutine, Scope, SpawnStrategy};
use function Async\{await, current_context, root_context, spawn_with};

require_once __DIR__ . '/helpers.inc';

class Strategy implements SpawnStrategy
{
    public function __construct(public $scope, public $failsAt = null)
    {
    }

    public function provideScope(): ?Scope
    {
        return $this->step('provide', $this->scope);
    }

    public function beforeCoroutineEnqueue(Coroutine $coroutine, Scope $scope): array
    {
        return $this->step('before', []);
    }

    public function afterCoroutineEnqueue(Coroutine $coroutine, Scope $scope): void
    {
        $this->step('after', null);
    }

    private function step($name, $result)
    {
        echo "$name, ";
        return $name === $this->failsAt ? throw new Exception($name) : $result;
    }
}

$scope = new Scope();
$context = await($scope->spawn(current_context(...)));
show('its scope', await(spawn_with(new Strategy($scope), current_context(...))) === $context);
show('no scope', await(spawn_with(new Strategy(null), current_context(...))) === root_context());
show('a scope as the provider', await(spawn_with($scope, str_repeat(...), times: 2, string: 'ab')));
foreach (['provide', 'before', 'after'] as $step) {
    attempt('fails', fn() => spawn_with(new Strategy($scope, $step), fn() => print("ran\n")));
}
$scope->awaitCompletion();
$scope->cancel();
attempt('closed', fn() => spawn_with(new Strategy($scope), fn() => print("ran\n")));
?>
--EXPECT--
provide, before, after, its scope: true
provide, before, after, no scope: true
a scope as the provider: "abab"
provide, fails: Exception(provide)
provide, before, fails: Exception(before)
provide, before, after, fails: Exception(after)
provide, closed: Async\AsyncException(Cannot spawn a coroutine in a closed scope)
