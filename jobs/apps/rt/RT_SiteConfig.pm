# Takes the place of Debian's site configuration. serve.sh sets RT_DATA and RT_PORT.
Set($rtname, 'helpdesk.example');
Set($Organization, 'helpdesk.example');
Set($Timezone, 'UTC');
Set($WebDomain, '127.0.0.1');
Set($WebPort, $ENV{RT_PORT});
Set($WebPath, '');
Set($WebSecureCookies, 0);

Set($DatabaseType, 'SQLite');
Set($DatabaseName, "$ENV{RT_DATA}/rt.db");
$RT::VarPath         = $ENV{RT_DATA};
$RT::MasonDataDir    = "$ENV{RT_DATA}/mason";
$RT::MasonSessionDir = "$ENV{RT_DATA}/logins";

Set($LogToSyslog, undef);
Set($LogToSTDERR, 'warning');
Set($MailCommand, sub { 1 });    # Mail is dropped.
Set($CorrespondAddress, 'help@helpdesk.example');
Set($CommentAddress, 'comment@helpdesk.example');
Set(%GnuPG, Enable => 0);
Set(%SMIME, Enable => 0);
Set(@LexiconLanguages, 'en');

# The stock list of results has columns such as "3 days ago", whose width would change with the date.
Set($DefaultSearchResultFormat, q{
    '<B><A HREF="__WebPath__/Ticket/Display.html?id=__id__">__id__</a></B>/TITLE:#',
    '<B><A HREF="__WebPath__/Ticket/Display.html?id=__id__">__Subject__</a></B>/TITLE:Subject',
    Status, QueueName, Owner, Priority
});

1;
