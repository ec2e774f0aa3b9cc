package client

import "github.com/hengedb/henge/pkg/api/hengev1"

// PutItem makes a put an item of a transaction.
func PutItem(request *hengev1.PutRequest) *hengev1.TransactItem {
	return &hengev1.TransactItem{Kind: &hengev1.TransactItem_Put{Put: request}}
}

// UpdateItem makes an update an item of a transaction.
func UpdateItem(request *hengev1.UpdateRequest) *hengev1.TransactItem {
	return &hengev1.TransactItem{Kind: &hengev1.TransactItem_Update{Update: request}}
}

// DeleteItem makes a delete an item of a transaction.
func DeleteItem(request *hengev1.DeleteRequest) *hengev1.TransactItem {
	return &hengev1.TransactItem{Kind: &hengev1.TransactItem_Delete{Delete: request}}
}

// CheckItem makes a check an item of a transaction.
func CheckItem(check *hengev1.Check) *hengev1.TransactItem {
	return &hengev1.TransactItem{Kind: &hengev1.TransactItem_Check{Check: check}}
}
