<?php
// serve.sh sets JOB_DATA, so several servers can share one copy of phpMyAdmin.
$cfg['Servers'][1] = [
    'auth_type' => 'cookie',
    'host' => 'localhost',
    'socket' => getenv('JOB_DATA') . '/db.sock',
    'only_db' => 'firma',
];
$cfg['blowfish_secret'] = str_repeat('made-up-', 4);
$cfg['TempDir'] = getenv('JOB_DATA') . '/tmp';
$cfg['Lang'] = 'de';
$cfg['PmaNoRelation_DisableWarning'] = true;

// No calls to the internet.
$cfg['VersionCheck'] = false;
$cfg['SendErrorReports'] = 'never';
