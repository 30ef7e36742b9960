--TEST--
Two SOAP clients whose transports wait keep their own encodings
--EXTENSIONS--
soap
--FILE--
<?php
use function Async\{await_all_or_fail, spawn};

class Client extends SoapClient
{
    public function __doRequest($request, $location, $action, $version, $oneWay = false, $parser = null): ?string
    {
        usleep(str_contains($request, 'slow') ? 30_000 : 10_000);
        return '<e:Envelope xmlns:e="http://schemas.xmlsoap.org/soap/envelope/" xmlns:n="urn:t" '
            . 'xmlns:i="http://www.w3.org/2001/XMLSchema-instance" xmlns:s="http://www.w3.org/2001/XMLSchema">'
            . '<e:Body><n:r><v i:type="s:string">é</v></n:r></e:Body></e:Envelope>';
    }
}
$call = fn($method, $options) => bin2hex((new Client(null, ['location' => 'none', 'uri' => 'urn:t'] + $options))->$method());
echo implode(' ', await_all_or_fail([spawn($call, 'quick', ['encoding' => 'ISO-8859-2']), spawn($call, 'slow', [])])), "\n";
?>
--EXPECT--
e9 c3a9
