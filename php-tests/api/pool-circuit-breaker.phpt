--TEST--
An inactive breaker refuses requests and waiters, until its strategy lets it recover
--FILE--
<?php
use Async\{CircuitBreakerStrategy, Pool, ServiceUnavailableException};
use function Async\{await, spawn, suspend};

require_once __DIR__ . '/helpers.inc';

$strategy = new class implements CircuitBreakerStrategy {
    public $recovers = false;

    public function reportSuccess(mixed $source): void
    {
        $source->activate();
    }

    public function reportFailure(mixed $source, Throwable $error): void
    {
        $source->deactivate();
    }

    public function shouldRecover(): bool
    {
        return $this->recovers;
    }
};
$pool = new Pool(counter(), beforeRelease: fn($resource) => $resource > 1, max: 1);
$pool->setCircuitBreakerStrategy($strategy);
$resource = $pool->acquire();
$waiter = spawn(fn() => attempt('waiter', $pool->acquire(...)));
suspend();
$pool->release($resource);
await($waiter);
show('tripped', $pool->getState()->name, $pool->tryAcquire());
try {
    $resource = $pool->acquire();
} catch (ServiceUnavailableException) {
    echo "The service is unavailable for now\n";
}
$strategy->recovers = true;
show('on trial', $resource = $pool->acquire(), $pool->getState()->name);
$pool->release($resource);
show('recovered', $pool->getState()->name);

$pool->setCircuitBreakerStrategy(null);
$pool->deactivate();
attempt('by hand', $pool->acquire(...));
$pool->recover();
show('by hand', $pool->acquire(), $pool->getState()->name);
?>
--EXPECTF--
waiter: Async\ServiceUnavailableException(%s)
tripped: "INACTIVE" null
The service is unavailable for now
on trial: 2 "RECOVERING"
recovered: "ACTIVE"
by hand: Async\ServiceUnavailableException(%s)
by hand: 2 "RECOVERING"
