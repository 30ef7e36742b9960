--TEST--
Under random cancellation, tokens and closing, each accepted value arrives exactly once
--FILE--
<?php
use Async\{AsyncCancellation, Channel, ChannelException};
use function Async\{await_all_or_fail, await_any_or_fail, spawn, suspend};

require_once __DIR__ . '/helpers.inc';

// A future that lost to its token and then saw the channel close has an error that nobody reads.
set_error_handler(fn($level, $message) => str_starts_with($message, 'Unhandled exception in Future: Channel is closed'));

function round_with($seed)
{
    $random = new Random\Randomizer(new Random\Engine\Mt19937($seed));
    $pick = fn($items) => $items[$random->getInt(0, count($items) - 1)];
    $channel = new Channel($pick([0, 0, 1, 3]));
    [$accepted, $received, $next, $stopped] = [[], [], 0, false];
    $token = fn() => $pick([true, false]) ? later($pick([0, 1, 2, 4]), null) : null;
    $send = function () use ($channel, $pick, $token, &$accepted, &$next) {
        $value = $next++;
        if ($pick([true, true, false]) ? $channel->send($value, $token()) ?? true : $channel->sendAsync($value)) {
            $accepted[] = $value;
        }
    };
    $receive = function () use ($channel, $pick, $token, &$received) {
        $received[] = $pick([
            fn() => $channel->recv($token()),
            fn() => $channel->recvAsync()->await($token()),
            fn() => await_any_or_fail([$channel->recvAsync(), $channel->recvAsync()], $token()),
            fn() => $channel->getIterator()->current() ?? throw new ChannelException(),
        ])();
    };
    $work = function ($step) use ($pick, &$stopped) {
        while (!$stopped) {
            try {
                turns($pick([0, 1, 1, 2]));
                $step();
            } catch (AsyncCancellation | ChannelException) {
            }
        }
    };
    $workers = array_map(fn($step) => spawn($work, $step), [$send, $send, $send, $receive, $receive, $receive]);
    suspend();
    for ($i = 0; $i < 60; $i++) {
        $pick($workers)->cancel();
        turns($pick([0, 1, 2, 3]));
    }
    $stopped = true;
    $channel->close();
    await_all_or_fail($workers);
    $received = [...$received, ...drain($channel)];
    sort($accepted);
    sort($received);
    if ($accepted !== $received) {
        show("seed $seed lost, invented", array_diff($accepted, $received), array_diff($received, $accepted));
    }
    return count($accepted);
}

show('values moved', array_sum(array_map(round_with(...), range(1, 100))) > 2000);
?>
--EXPECT--
values moved: true
