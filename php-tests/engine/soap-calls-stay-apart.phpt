--TEST--
Two SOAP clients whose transports wait keep their own class maps
--EXTENSIONS--
soap
--FILE--
<?php
use function Async\{await_all_or_fail, spawn};

class First {}
class Second {}
class Client extends SoapClient
{
    public function __doRequest($request, $location, $action, $version, $oneWay = false, $parser = null): ?string
    {
        usleep(str_contains($request, 'slow') ? 30_000 : 10_000);
        return '<e:Envelope xmlns:e="http://schemas.xmlsoap.org/soap/envelope/" xmlns:n="urn:t" '
            . 'xmlns:i="http://www.w3.org/2001/XMLSchema-instance"><e:Body><n:r><v i:type="n:T"><s>text</s></v></n:r></e:Body></e:Envelope>';
    }
}
$call = fn($method, $class) => (new Client(null, ['location' => 'none', 'uri' => 'urn:t', 'classmap' => ['T' => $class]]))->$method()::class;
echo implode(' ', await_all_or_fail([spawn($call, 'quick', 'First'), spawn($call, 'slow', 'Second')])), "\n";
?>
--EXPECT--
First Second
