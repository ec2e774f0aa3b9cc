package grpcdoor

import (
	"context"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/credential"
)

// WhoAmI implements AccessService.
func (d *Door) WhoAmI(ctx context.Context, _ *hengev1.WhoAmIRequest) (*hengev1.WhoAmIResponse, error) {
	caller, err := d.core.Users.Caller(ctx)
	if err != nil {
		return nil, err
	}
	if caller.Name() == credential.Anonymous {
		return &hengev1.WhoAmIResponse{Role: &hengev1.Role{Name: caller.Name(), Login: true, Superuser: true}}, nil
	}
	roles, err := d.core.Roles(ctx, caller.Name())
	if err != nil {
		return nil, err
	}
	return &hengev1.WhoAmIResponse{Role: roles[0]}, nil
}

// CreateRole implements AccessService.
func (d *Door) CreateRole(ctx context.Context, r *hengev1.CreateRoleRequest) (*hengev1.CreateRoleResponse, error) {
	issued, _, err := d.core.ChangeRole(ctx, &clusterv1.ChangePrincipal{Name: r.Name, Create: true, Login: &r.Login, Superuser: &r.Superuser, AddRoles: r.Roles}, r.Credentials)
	return &hengev1.CreateRoleResponse{Issued: issued}, err
}

// AlterRole implements AccessService.
func (d *Door) AlterRole(ctx context.Context, r *hengev1.AlterRoleRequest) (*hengev1.AlterRoleResponse, error) {
	issued, _, err := d.core.ChangeRole(ctx, &clusterv1.ChangePrincipal{
		Name: r.Name, Login: r.Login, Superuser: r.Superuser, AddRoles: r.AddRoles, DropRoles: r.DropRoles, DropCredentials: r.DropCredentials,
	}, r.AddCredentials)
	return &hengev1.AlterRoleResponse{Issued: issued}, err
}

// DropRole implements AccessService.
func (d *Door) DropRole(ctx context.Context, r *hengev1.DropRoleRequest) (*hengev1.DropRoleResponse, error) {
	_, _, err := d.core.ChangeRole(ctx, &clusterv1.ChangePrincipal{Name: r.Name, Drop: true}, nil)
	return &hengev1.DropRoleResponse{}, err
}

// ListRoles implements AccessService.
func (d *Door) ListRoles(ctx context.Context, r *hengev1.ListRolesRequest) (*hengev1.ListRolesResponse, error) {
	roles, err := d.core.Roles(ctx, r.Name)
	return &hengev1.ListRolesResponse{Roles: roles}, err
}

// Grant implements AccessService.
func (d *Door) Grant(ctx context.Context, r *hengev1.GrantRequest) (*hengev1.GrantResponse, error) {
	_, _, err := d.core.ChangeRole(ctx, &clusterv1.ChangePrincipal{Name: r.Role, Grant: r.Grants}, nil)
	return &hengev1.GrantResponse{}, err
}

// Revoke implements AccessService.
func (d *Door) Revoke(ctx context.Context, r *hengev1.RevokeRequest) (*hengev1.RevokeResponse, error) {
	_, revoked, err := d.core.ChangeRole(ctx, &clusterv1.ChangePrincipal{Name: r.Role, Revoke: r.Grants}, nil)
	return &hengev1.RevokeResponse{Revoked: revoked}, err
}
