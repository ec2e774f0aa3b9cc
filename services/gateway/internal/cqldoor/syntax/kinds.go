package syntax

// Each kind of statement is listed here, where a test finds it, and demands a rule for who may run it.

// Statement is a pointer to one of this package's statements.
type Statement interface{ isStatement() }

func (*Select) isStatement()            {}
func (*Modification) isStatement()      {}
func (*Batch) isStatement()             {}
func (*Use) isStatement()               {}
func (*Describe) isStatement()          {}
func (*SchemaChange) isStatement()      {}
func (*CreateRole) isStatement()        {}
func (*AlterRole) isStatement()         {}
func (*DropRole) isStatement()          {}
func (*GrantRole) isStatement()         {}
func (*RevokeRole) isStatement()        {}
func (*GrantPermissions) isStatement()  {}
func (*RevokePermissions) isStatement() {}
func (*ListRoles) isStatement()         {}
func (*ListUsers) isStatement()         {}
func (*ListPermissions) isStatement()   {}

// SchemaAction is what a SchemaChange does.
type SchemaAction interface{ isSchemaAction() }

func (*CreateKeyspace) isSchemaAction() {}
func (*AlterKeyspace) isSchemaAction()  {}
func (*DropKeyspace) isSchemaAction()   {}
func (*CreateTable) isSchemaAction()    {}
func (*AlterTable) isSchemaAction()     {}
func (*DropTable) isSchemaAction()      {}
func (*Truncate) isSchemaAction()       {}
func (*CreateType) isSchemaAction()     {}
func (*AlterType) isSchemaAction()      {}
func (*DropType) isSchemaAction()       {}
func (*CreateIndex) isSchemaAction()    {}
func (*DropIndex) isSchemaAction()      {}
func (*CreateView) isSchemaAction()     {}
func (*AlterView) isSchemaAction()      {}
func (*DropView) isSchemaAction()       {}
