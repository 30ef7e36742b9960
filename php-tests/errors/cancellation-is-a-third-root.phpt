--TEST--
\Cancellation is a Throwable that is neither an Exception nor an Error
--FILE--
<?php
use Async\AsyncCancellation;

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/child.inc';

class Stop extends Cancellation
{
}

foreach ([new Cancellation(), new Stop(), new AsyncCancellation()] as $thrown) {
    try {
        throw $thrown;
    } catch (Exception | Error) {
        echo "wrong root\n";
    } catch (Throwable $caught) {
        show($caught::class, $caught instanceof Cancellation, is_a($caught, 'Error'), is_subclass_of($caught, 'Error'));
    }
}
show('parent', get_parent_class(Cancellation::class), array_keys(class_parents(new Stop())));
attempt('as an Error', fn() => (fn(Error $error) => 1)(new Stop()));
show('others stay as they were', new Error() instanceof Cancellation, get_parent_class('TypeError'));
run_php('class Own implements Throwable {}');
?>
--EXPECTF--
Cancellation: true false false
Stop: true false false
Async\AsyncCancellation: true false false
parent: false ["Cancellation"]
as an Error: TypeError(%smust be of type Error, Stop given%s)
others stay as they were: false "Error"
Fatal error: Class Own cannot implement interface Throwable%s
status 255
