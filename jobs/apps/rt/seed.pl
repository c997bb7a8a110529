# Made-up queues, people, fields and tickets, in the format of RT's initialdata.
use utf8;

@Queues = map { { Name => $_ } } 'Facilities', 'IT', 'IT Purchasing', 'Payroll & Benefits';

@Users = (
    { Name => 'desk', RealName => 'Service Desk', Password => 'Blue-Stapler-52', Privileged => 1 },
    map { { Name => $_->[0], RealName => $_->[1], EmailAddress => "$_->[0]\@example.com", Privileged => 1 } } (
        [ 'jcole', 'Jo Cole' ], [ 'jcoleman', 'Jo Coleman' ], [ 'rmuller', 'Renée Müller' ],
        [ 'pobrien', "Pat O'Brien" ], [ 'tadeyemi', 'Tunde Adeyemi' ],
    ),
);

@ACL = map { { GroupDomain => 'SystemInternal', GroupType => 'Privileged', Right => $_ } } qw(
    SeeQueue CreateTicket ShowTicket ShowTicketComments ModifyTicket CommentOnTicket ReplyToTicket OwnTicket
    ReassignTicket SeeCustomField ModifyCustomField
);

@CustomFields = (
    {   Name => 'Site', Type => 'SelectSingle', RenderType => 'Dropdown', Queue => 0,
        Values => [ map { { Name => $_ } } 'Head office', 'Leeds', 'Leeds warehouse', 'Málaga', 'R&D lab' ],
    },
    { Name => 'Cost centre', Type => 'FreeformSingle', Queue => 0, Pattern => '(?#Four digits)^(\d{4})?$' },
);

@Final = sub {
    for my $number ( reverse 1 .. 24 ) {
        my ( $id, undef, $error ) = RT::Ticket->new( RT->SystemUser )->Create(
            Queue => 'Facilities', Subject => "WO-$number", Requestor => 'tadeyemi@example.com', Status => 'open',
            Created => '2020-01-06 09:00:00',
        );
        die $error unless $id;
    }
};
